"""Tell what was compared, or why there is no patch."""

from __future__ import annotations

import ast

from tf1pipe.doctor import report as doctors
from tf1pipe.doctor.statements import statement_at, text_at
from tf1pipe.doctor.supervise import Ending
from tf1pipe.errors import counted, printable
from tf1pipe.migrate.messages import Found
from tf1pipe.migrate.migration import Migrated, NotMigrated, Proof
from tf1pipe.migrate.proving import verdict
from tf1pipe.migrate.proving.evidence import Reading, count_batches
from tf1pipe.migrate.runs import Run


def of_errors(run: Run) -> str:
    errors = run.errors
    codes = ", ".join(dict.fromkeys(finding.code for finding in errors))
    closing = (
        f"tf1pipe migrate: no patch was written, because the doctor finds {counted(len(errors), 'error')} ({codes}), "
        "and a port would carry a fault along or hide it. Repair the script first; 'tf1pipe doctor --patch' may do so."
    )
    return "\n\n".join([*map(doctors.finding_as_text, errors), closing])


def of_no_pipeline(run: Run) -> str:
    if run.outcome.is_failure:
        return f"tf1pipe migrate: no queue pipeline was found before the script's end. {doctors.ending_of(run.outcome)}"
    return " ".join(
        ["tf1pipe migrate: the script builds no queue pipeline, so there is nothing to migrate.", *_cut(run)]
    )


def of_failure(failure: NotMigrated) -> str:
    lines = [f"{failure.site}: not migrated", *doctors.quoted(failure.site)]
    lines += doctors.wrapped(f"{failure.reason[0].upper()}{failure.reason[1:]}.")
    for advice in dict.fromkeys(map(_lifting, failure.liftable)):
        lines += ["", advice]
    return "\n".join(lines)


def of_success(migrated: Migrated, first: Run) -> str:
    notes = [*migrated.notes, *_cut(first)]
    if first.outcome.is_failure:
        notes.append(f"The script does not end well as it is. {doctors.ending_of(first.outcome)}")
    return "\n\n".join([*map(_proof, migrated.proofs), *("\n".join(doctors.wrapped(note, "")) for note in notes)])


def _cut(run: Run) -> list[str]:
    if run.outcome.ending is not Ending.LIMITED:
        return []
    runs = counted(sum(step.runs for step in run.history.steps.values()), "run")
    return [f"The script was stopped after {runs}. To reach a pipeline that it builds later, raise --max-runs."]


def _proof(proof: Proof) -> str:
    stages = proof.pipeline.stages
    caller = f", called at {stages[-1].stack[-2]}" if len(stages[-1].stack) > 1 else ""
    kinds = " > ".join(dict.fromkeys(stage.kind for stage in stages))
    sentences = [_in_step(proof), *_shuffled(proof), *_caveats(proof)]
    speeds = f"Speed: the queues gave {_speed(proof.old.timed)} records/s, and tf.data {_speed(proof.new.timed)}."
    lines = [line for sentence in [*sentences, speeds] for line in doctors.wrapped(sentence)]
    return "\n".join([f"{stages[-1].site}{caller}: proved: {kinds}", *lines])


def _in_step(proof: Proof) -> str:
    reading, terms = proof.old.in_step, proof.terms
    amount = counted(reading.records, "record")
    if terms.is_batched:
        amount = f"{count_batches(len(reading.sizes))} ({amount})"
    how = "Compared" if terms.is_ordered else "With the shuffles off and one thread, compared"
    if reading.ended:
        return f"{how} all {amount}, the last one included: the same, bit for bit."
    epochs = [route.epochs for route in proof.old.settings.routes if route.epochs]
    rest = f"Both go on for {counted(min(epochs), 'epoch')}" if epochs else "Both are endless"
    return f"{how} the first {amount}: the same, bit for bit. {rest}; --batches N compares more."


def _shuffled(proof: Proof) -> list[str]:
    if proof.terms.is_ordered:
        return []
    epoch = proof.old.shuffled
    if epoch is None:
        return ["No whole epoch was compared with the shuffles on. Their settings were: the new ones mix no less."]
    compared = f"As they run, compared {counted(proof.terms.epochs, 'epoch')} of {counted(epoch.records, 'record')}"
    same = "the same records in each epoch, with their values kept together"
    blending = " Both let one epoch run into the next, so each record was counted over all."
    is_blended = proof.old.settings.blends_epochs and proof.terms.epochs > 1
    return [f"{compared}: {same}.{blending if is_blended else ''} The order may differ, and is mixed no less."]


def _caveats(proof: Proof) -> list[str]:
    caveats = []
    if proof.terms.draws:
        caveats.append(
            "The preprocessing is random, so it was compared at its inputs: both sides were given the same records "
            "and the same random draws, and had to make the same of them."
        )
    rounding = verdict.rounding(proof.old, proof.new)
    if rounding:
        caveats.append(
            "That is with TensorFlow's graph optimiser off. It rounds a queue's arithmetic in another way than a "
            f"dataset's (x / c becomes x * (1 / c)), so with it on the first batches differ by up to {rounding:.0e}."
        )
    if all(len(set(digests)) == 1 for digests in proof.old.in_step.digests):
        caveats.append("Those records are all alike, so this shows their decoding, and nothing of their order.")
    return caveats


def _speed(reading: Reading) -> str:
    return f"{sum(reading.sizes[1:] or reading.sizes) / reading.seconds:,.0f}"


def _lifting(found: Found) -> str:
    """The planner has accepted this pipeline."""
    call = _call_at(found)
    if call:
        advice = f"In the place of the call at {found.builder}, this gives the same tensors as a dataset:"
        build = f"lambda: {call}"
    else:
        first, last = found.pipeline.stages[0].site, found.pipeline.stages[-1].site
        advice = (
            f"Move the input's code, from {first} to {last}, into a function build() that returns its tensors. Then:"
        )
        build = "build"
    code = ["import tf1pipe.graph", f"dataset = tf1pipe.graph.to_dataset({build})"]
    return "\n".join([*doctors.wrapped(advice), *(f"      {printable(line)}" for line in code)])


def _call_at(found: Found) -> str | None:
    """The text of the call, if it is the whole of what its statement assigns or returns."""
    module = statement_at(found.builder)
    if found.builder is None or module is None or len(module.body) != 1:
        return None
    statement = module.body[0]
    if not isinstance(statement, (ast.Assign, ast.Return)) or not isinstance(statement.value, ast.Call):
        return None
    lines = text_at(found.builder).splitlines()[statement.value.lineno - 1 :]
    lines[0] = lines[0].encode()[statement.value.col_offset :].decode()
    if any("#" in line or line.endswith("\\") for line in lines):
        return None
    return "".join(line.strip() + ("" if line.endswith("(") else " ") for line in lines).strip()
