"""The statement that takes a record, be it a read, a dequeue or a slice producer, becomes the start of a stream."""

from __future__ import annotations

import re

from tf1pipe.migrate.writing import blocks, names, queue_calls, simplifying, values
from tf1pipe.migrate.writing.drafts import draft_of, fresh_name, quote, refusal, tensorflow
from tf1pipe.migrate.writing.handles import reader_of
from tf1pipe.migrate.writing.producers import producer_lines
from tf1pipe.migrate.writing.project import Project
from tf1pipe.migrate.writing.streams import Mark, Step, Stream, keyword, lines_for
from tf1pipe.rewrite.syntax import Call, end, start, text
from tf1pipe.rewrite.tree import Node, word

_GZIP_OR_ZLIB = re.compile(r"[\w.]*TFRecordOptions\(\s*(?:compression_type\s*=\s*)?[\w.]*['\"]?(GZIP|ZLIB)['\"]?\s*\)")


def dataset_name(at: Node) -> str:
    return fresh_name(at, "dataset", "records", "examples")


def open_tap(project: Project, call: Call) -> Stream:
    """Rewrites its statement."""
    if call.name == queue_calls.SLICER:
        target, variable = simplifying.target_of(call, "example"), dataset_name(call.chain)
        draft_of(target).rewrite(blocks.statement_at(target), producer_lines(project, call, variable))
        return stream_into(target, call, variable, is_tuple=True)
    if call.name in queue_calls.DEQUEUES:
        return _dequeue(call)
    return _read(project, call)


def stream_into(target: Node, call: Call, variable: str, is_tuple: bool) -> Stream:
    """For a dataset whose elements are what the old code assigned to a target."""
    parts = values.elements(target) if is_tuple else []
    stream = _stream_of(parts or [target], call, variable)
    return stream._replace(parameters=(f"*{stream.parameters[0]}",)) if is_tuple and not parts else stream


def remove_readers(project: Project, reads: list[Call]) -> None:
    """Those that are left with nothing to do."""
    for read in reads:
        path = names.path_of(*read.receiver)
        mentions = values.slot_of(path, read.chain).mentions() if path else []
        uses = [one for one in mentions if one.reads and not any(one.leaf is other.receiver[0] for other in reads)]
        asking = [one for one in uses if one.path.rpartition(".")[2] not in (*queue_calls.READS, path)]
        if asking:
            raise refusal(asking[0].leaf, f"the script calls `{asking[0].path}`, and a dataset has no reader to ask")
        for reader in [] if uses else reader_of(project, read):
            statement = blocks.statement_at(reader.chain)
            if path in names.written_by(statement) and blocks.sides(statement):
                draft_of(statement).remove(statement)


def _stream_of(parts: list[Node], call: Call, variable: str) -> Stream:
    parameters: list[str] = []
    opening = []
    for part in parts:
        if word(part) and word(part) not in parameters:
            parameters.append(word(part))
            continue
        parameters.append(fresh_name(part, names.path_of(part).rpartition(".")[2] or "value"))
        opening.append(f"{quote(part)} = {parameters[-1]}")
    twin = Mark(blocks.statement_at(call.chain), ", ".join(map(text, parts)))
    held = frozenset(names.written_by(*parts))
    return Stream(variable, variable, tuple(parameters), tuple(opening), held, twin, (call,))


def _dequeue(call: Call) -> Stream:
    target, given = simplifying.target_of(call, "item"), queue_calls.arguments(call)
    drops = ", drop_remainder=True" if call.name == "dequeue_many" else ""
    steps = [Step(f"batch({quote(given['n'])}{drops})")] if "n" in given else []
    queue = draft_of(target).text(start(call.receiver[0]), end(call.receiver[-1]))
    return _begun(_stream_of([target], call, dataset_name(target)), queue, steps)


def _begun(stream: Stream, source: str, steps: list[Step]) -> Stream:
    """With no step to write, the statement goes, unless its block might then be left empty."""
    statement = stream.twin.statement
    is_nested = len(blocks.nesting(statement)) > 1
    has_producer = any(call.name in queue_calls.PRODUCERS for call in _calls_beside(statement))
    if steps or "(" in source or (is_nested and not has_producer):
        draft_of(statement).rewrite(statement, lines_for(stream.variable, source, steps))
        return stream
    draft_of(statement).rewrite(statement, [])
    return stream._replace(dataset=source)


def _calls_beside(statement: Node) -> list[Call]:
    sides = filter(None, map(blocks.sides, blocks.neighbours(statement)))
    return [call for call in (queue_calls.as_call([value]) for _, value in sides) if call is not None]


def _read(project: Project, read: Call) -> Stream:
    key, value = simplifying.key_and_value(read)
    reader, given, variable = _reader(project, read), queue_calls.arguments(read), dataset_name(key)
    has_key, tf = _is_used(project, key), tensorflow(key)
    if reader.name in ("WholeFileReader", "IdentityReader"):
        if "num_records" in given:
            raise refusal(read.chain, f"`read_up_to` of a `{reader.name}` gives one record at a time; call `read`")
        stream = _stream_of([key], read, variable)
        if not has_key and (word(key) == "_" or not word(key)):
            stream = stream._replace(parameters=(fresh_name(key, "filename", "path"),), opening=())
        contents = f"{tf}.io.read_file({stream.element})" if reader.name == "WholeFileReader" else stream.element
        held = frozenset(names.written_by(key, value) if has_key else names.written_by(value))
        stream = stream._replace(opening=(*stream.opening, f"{quote(value)} = {contents}"), values=held)
        return _begun(stream, quote(given["queue"]), [])
    lines, function = _opener(reader, read, has_key)
    draft_of(key).add_before(blocks.statement_at(key), lines)
    method = f"flat_map({function})"
    if "readers" in given:
        method = f"interleave({function}, cycle_length={quote(given['readers'])})"
    return _begun(
        _stream_of([key, value] if has_key else [value], read, variable), quote(given["queue"]), [Step(method)]
    )


def _reader(project: Project, read: Call) -> Call:
    first, *others = reader_of(project, read)
    if any(text(other.chain) != text(first.chain) for other in others):
        raise refusal(read.chain, "the reader is chosen while the script runs; give each kind a `read` of its own")
    if first.name not in queue_calls.READERS:
        raise refusal(first.chain, f"no dataset reads what `{first.name}` does")
    for mention in names.mentions(*first.arguments):
        here, there = (values.slot_of(mention.path, one.chain) for one in (read, first))
        makers = [names.definitions(mention.path, one.chain) for one in (read, first)]
        is_together = blocks.owner_of(read.chain) is blocks.owner_of(first.chain)
        is_same = list(map(id, makers[0])) == list(map(id, makers[1])) or not is_together
        if here.scope is not there.scope or not is_same or draft_of(read.chain) is not draft_of(first.chain):
            raise refusal(first.chain, f"`{mention.path}` is not the same at the read; make the reader beside it")
    return first


def _is_used(project: Project, key: Node) -> bool:
    path = names.path_of(key)
    if "." in path:
        return bool(project.attribute_reads(path.rpartition(".")[2]))
    return bool(names.use_after(blocks.statement_at(key), path) or names.closures(blocks.owner_of(key), path))


def _opener(reader: Call, read: Call, has_key: bool) -> tuple[list[str], str]:
    """The function that gives the records of one file: the lines that define it, and its name or text."""
    given, tf = queue_calls.arguments(reader), tensorflow(read.chain)
    size = queue_calls.arguments(read).get("num_records")
    is_taken = "filename" in names.read_by(*reader.arguments, *read.arguments)
    file = fresh_name(read.chain, "path") if is_taken else "filename"
    kind = reader.name.replace("Reader", "Dataset")
    records = f"{tf}.data.{kind}({file}{_options(reader)})"
    steps = [Step(f"skip({quote(given['skip_header_lines'])})")] if "skip_header_lines" in given else []
    if has_key:
        steps = _keyed(reader, steps, file)
    if size is not None:  # `read_up_to` stops at the end of each file
        steps.append(Step(f"batch({quote(size)})"))
    if records == f"{tf}.data.{kind}({file})" and not steps:
        return [], f"{tf}.data.{kind}"
    if not has_key and len(records) + sum(len(step.method) for step in steps) < 55:
        return [], f"lambda {file}: " + ".".join([records, *(step.method for step in steps)])
    name, variable = fresh_name(read.chain, "read_records"), fresh_name(read.chain, "records", "in_file")
    body = [*lines_for(variable, records, steps), f"return {variable}"] if steps else [f"return {records}"]
    return [f"def {name}({file}):", *(f"\t{line}" for line in body), ""], name


def _options(reader: Call) -> str:
    given, tf = queue_calls.arguments(reader), tensorflow(reader.chain)
    if "hop_bytes" in given and word(given["hop_bytes"]) != "0":
        raise refusal(reader.chain, "`FixedLengthRecordDataset` has no `hop_bytes`")
    if "options" in given:
        plain = _GZIP_OR_ZLIB.fullmatch(text(given["options"]))
        asked = f"{tf}.io.TFRecordOptions.get_compression_type_string({quote(given['options'])})"
        return f', compression_type="{plain[1]}"' if plain else f", compression_type={asked}"
    size = f", {quote(given['record_bytes'])}" if "record_bytes" in given else ""
    margins = "".join(keyword(name, given.get(name)) for name in ("header_bytes", "footer_bytes"))
    return size + margins + keyword("compression_type", given.get("encoding"))


def _keyed(reader: Call, steps: list[Step], file: str) -> list[Step]:
    """A key is the file's name and a place: a line's number, a record's index, or the offset of a TFRecord."""
    tf = tensorflow(reader.chain)
    keys = Step(f'map(lambda place, record: ({file} + ":" + {tf}.as_string(place), record))')
    if reader.name == "TFRecordReader":
        length = f"{tf}.cast({tf}.strings.length(record), {tf}.int64)"
        advance = f"lambda place, record: (place + {length} + 16, (place, record))"
        return [Step(f"apply({tf}.data.experimental.scan(\v\t\t{tf}.constant(0, {tf}.int64),\v\t\t{advance}))"), keys]
    return [Step("enumerate(1)" if reader.name == "TextLineReader" else "enumerate()"), *steps, keys]
