"""``tf1pipe show``."""

from __future__ import annotations

import argparse
import io
import os
from typing import Sequence

from PIL.Image import Image

from tf1pipe.cli import console, options
from tf1pipe.errors import Place, UsageError, counted, warn, without_credentials
from tf1pipe.files.limits import DEFAULT_LIMITS
from tf1pipe.files.outputs import PAGE, PICTURE, check_output
from tf1pipe.files.paths import resolve
from tf1pipe.files.sources import Source
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.infer.inference import Inference, flags_for, infer
from tf1pipe.schema.overrides import NAMES
from tf1pipe.tools.show.account import Account, account_of
from tf1pipe.tools.show.candidates import CAPTION_WIDTH, candidate_fields, candidate_tiles
from tf1pipe.tools.show.choosing import GRID_RECORDS, PAGE_RECORDS, Choice, Chosen, Counting
from tf1pipe.tools.show.commands import Commands
from tf1pipe.tools.show.figures import Figures, page_side
from tf1pipe.tools.show.gallery import candidates_page, records_page
from tf1pipe.tools.show.grid import draw_grid, draw_lines, stacked
from tf1pipe.tools.show.tiles import TILE_PIXELS, Finisher, finish
from tf1pipe.writing.staging import write_whole

parse = options.parse

_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".html": "page", ".htm": "page"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="a .png, .jpg or .html file")
    parser.add_argument("--sample", type=options.positive, metavar="N", help="N records at random")
    parser.add_argument("--seed", type=options.whole, default=0, help="of the sample (default: 0)")
    defaults = f"(default: {GRID_RECORDS} in a picture, {PAGE_RECORDS} on a page)"
    parser.add_argument("--limit", type=options.positive, metavar="N", help=f"at most N records {defaults}")
    parser.add_argument("--quick", action="store_true", help="for a page, do not read the whole input to count classes")
    parser.add_argument("--candidates", action="store_true", help="draw each possible reading of an unclear picture")
    options.add_range(parser)
    parser.add_argument("--skip-bad", action="store_true", help="leave out records that do not fit")
    parser.add_argument("-q", "--quiet", action="store_true", help="print only warnings and errors")
    options.add_selection(parser)
    options.add_meaning(parser)
    options.add_limits(parser)


def run(args: argparse.Namespace) -> int:
    kind = _FORMATS.get(os.path.splitext(args.output)[1].lower())
    if kind is None:
        raise UsageError(f"cannot tell what to write to {Place(args.output)}. End its name in .png, .jpg or .html.")
    given, sources = options.overrides_of(args), resolve(args.files)
    inference = infer(sources, given, options.limits_of(args))
    check_output(args.output, PAGE if kind == "page" else PICTURE, options.input_files(args, sources, inference.schema))
    if args.candidates:
        report = _show_candidates(args, kind, sources, inference)
    else:
        decoder = Decoder(inference.with_image(), options.limits_of(args))
        for line in inference.explain():
            console.status_printer(args.quiet)(line)
        with Chosen(sources, decoder, inference.sample, given, _choice(args, kind)) as chosen:
            with console.progress_bar(args.quiet, sources) as progress:
                chosen.read(progress)
            account = _write_page(args, sources, chosen) if kind == "page" else _write_grid(args, kind, chosen)
        report = _report(args, account)
    if not args.quiet:
        print(report)
    return 0


def _choice(args: argparse.Namespace, kind: str) -> Choice:
    is_page = kind == "page"
    return Choice(
        options.selection_of(args),
        args.sample,
        args.seed,
        args.limit,
        usual_limit=PAGE_RECORDS if is_page else GRID_RECORDS,
        counting=Counting.ALL if is_page and not args.quick else Counting.QUICK,
        skip_bad=args.skip_bad,
        counts_masks=is_page,
    )


def _show_candidates(args: argparse.Namespace, kind: str, sources: Sequence[Source], inference: Inference) -> str:
    tiles = candidate_tiles(inference)
    for number, field in enumerate(candidate_fields(inference), 1):
        console.status_printer(args.quiet)(f"candidate {number}: {flags_for(field)}")
    if kind == "page":
        write_whole(args.output, candidates_page(_title(sources), Figures(tiles)).encode())
    else:
        _save(draw_grid(tiles, CAPTION_WIDTH), args.output, kind)
    return f"Drew {counted(len(tiles), 'candidate')} in {Place(args.output)}."


def _write_page(args: argparse.Namespace, sources: Sequence[Source], chosen: Chosen) -> Account:
    side = page_side(len(chosen))
    figures = Figures(map(Finisher(args.range, chosen.wide_pictures(side)), chosen.tiles(side)))
    account, tally = account_of(chosen, len(figures.markup)), chosen.tally
    flags = _reading_flags(args, skips=args.skip_bad or tally.bad > 0)
    commands = Commands.of(args.files, flags, args.output, tally.read if tally.damage else None)
    write_whole(args.output, records_page(_title(sources), figures, account, chosen, commands).encode())
    return account


def _write_grid(args: argparse.Namespace, kind: str, chosen: Chosen) -> Account:
    tiles = finish(list(chosen.tiles(TILE_PIXELS)), args.range)
    account, grid = account_of(chosen, len(tiles)), draw_grid(tiles)
    if account.reasons:
        grid = stacked([grid, draw_lines([account.headline], "dimgray")])
    _save(grid, args.output, kind)
    return account


def _save(picture: Image, path: str, kind: str) -> None:
    file = io.BytesIO()
    picture.save(file, kind, quality=95)
    write_whole(path, file.getvalue())


def _title(sources: Sequence[Source]) -> str:
    more = f" and {len(sources) - 1} more" if len(sources) > 1 else ""
    return os.path.basename(without_credentials(sources[0].path)) + more


def _reading_flags(args: argparse.Namespace, skips: bool) -> list[tuple[str, str | None]]:
    """The flags that another command needs to read and draw the files as this one did."""
    values = {name: getattr(args, name) for name in NAMES}
    values.update(skip_bad=skips, quick=args.quick)
    if args.range:
        values["range"] = "{},{}".format(*args.range)
    for name, usual in ("max_record_bytes", DEFAULT_LIMITS.record_bytes), ("max_pixels", DEFAULT_LIMITS.pixels):
        if getattr(args, name) != usual:
            values[name] = str(getattr(args, name))
    given = {name: value for name, value in values.items() if value not in (None, False)}
    return [("--" + name.replace("_", "-"), None if value is True else value) for name, value in given.items()]


def _report(args: argparse.Namespace, account: Account) -> str:
    """What is wrong with the input is said even with ``--quiet``."""
    if args.quiet:
        for line in account.troubles:
            warn(line)
    for sentence, records in account.findings:
        warn(f"{sentence} To see {records.which}, pass --records {records.listed}.")
    lines = [f"Drew {counted(account.drawn, 'record')} in {Place(args.output)}."]
    if account.reasons:
        lines += [f"That is {account.headline}:", *(f"  {reason}" for reason in account.reasons)]
    return "\n".join(lines)
