"""Formats that gatelearn knows and does not read, and how to convert each."""

from __future__ import annotations

import re
from typing import NamedTuple

from gatelearn_core.errors import InputError
from gatelearn_core.plugins.readers import File


class _Foreign(NamedTuple):
    what: str
    remedy: str
    start: bytes = b"(?!)"  # a pattern for the first bytes
    suffixes: tuple[str, ...] = ()


_CONVERT = 'convert it to BLIF, as in {} "{}; write_blif circuit.blif"'
_ABC = _CONVERT.format("berkeley-abc -c", "read FILE")
_YOSYS = _CONVERT.format("yosys -p", "read_verilog -sv FILE; synth -flatten -auto-top")
_YOSYS_AIGER = _CONVERT.format("yosys -p", "read_aiger FILE; synth")
_UNPACK = "unpack it first, or pack the one file with gzip"
_SAVE = "save the sheet as xlsx or CSV"
_EXPORT = "write the table as CSV or Parquet"

_FORMATS = [
    _Foreign("an AIGER circuit", _ABC, rb"aig( \d+){5}", (".aig",)),
    _Foreign("an AIGER circuit in ASCII", _YOSYS_AIGER, rb"aag( \d+){5}", (".aag",)),
    _Foreign("Verilog", _YOSYS, rb"(?ms).*?^module\s+\S+\s*[(;#].*^\s*endmodule\b", (".v", ".sv")),
    _Foreign("VHDL", "synthesize it, and write the result as BLIF", suffixes=(".vhd", ".vhdl")),
    _Foreign("a netlist for ABC", _ABC, suffixes=(".bench", ".eqn")),
    _Foreign("an Excel 97 (.xls) or encrypted workbook", _SAVE, rb"\xd0\xcf\x11\xe0\xa1\xb1"),
    _Foreign("an OpenDocument file", _SAVE, rb"(?s)PK\x03\x04.{26}mimetypeapplication/vnd\.oasis"),
    _Foreign(
        "a numpy file", "open it with numpy.load, and make a Dataset", rb"\x93NUMPY", (".npz",)
    ),
    _Foreign("a zip archive", _UNPACK, rb"PK(\x03\x04|\x05\x06)"),
    _Foreign("a tar archive", _UNPACK, rb"(?s).{257}ustar(\0|  \0)"),
    _Foreign("a 7-Zip archive", _UNPACK, rb"7z\xbc\xaf"),
    _Foreign("a RAR archive", _UNPACK, rb"Rar!\x1a"),
    _Foreign("packed with bzip2", _UNPACK, rb"BZh[1-9]1AY"),
    _Foreign("packed with xz", _UNPACK, rb"\xfd7zXZ"),
    _Foreign("packed with Zstandard", _UNPACK, rb"\x28\xb5\x2f\xfd"),
    _Foreign("JSON", f"{_EXPORT}, or give its rows to Dataset", suffixes=(".json", ".jsonl")),
    _Foreign("a MATLAB file", _EXPORT, rb"MATLAB \d\.\d MAT-file"),
    _Foreign("an HDF5 file", _EXPORT, rb"\x89HDF"),
    _Foreign("an Arrow (Feather) file", _EXPORT, rb"ARROW1\0"),
    _Foreign("an SQLite database", _EXPORT, rb"SQLite format 3\0"),
    _Foreign("an SPSS file", _EXPORT, rb"\$FL[23]@"),
]


def refuse_foreign(file: File) -> None:
    """For a file that no reader has claimed."""
    start = file.data[:4096]
    for what, remedy, pattern, suffixes in _FORMATS:
        if file.name.lower().endswith(suffixes) or re.match(pattern, start):
            raise InputError(f"it is {what}, which gatelearn does not read; {remedy}")
