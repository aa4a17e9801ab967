"""Turns names from users' files into distinct identifiers, for Verilog or BLIF."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable

_LONGEST = 64

# The reserved words of Verilog and SystemVerilog, and those that Icarus Verilog adds.
_KEYWORD_TEXT = """
accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before
begin bind bins binsof bit bool break buf bufif0 bufif1 byte case casex casez cell chandle checker
class clocking cmos config const constraint context continue cover covergroup coverpoint cross
deassign default defparam design disable dist do edge else end endcase endchecker endclass
endclocking endconfig endfunction endgenerate endgroup endinterface endmodule endpackage
endprimitive endprogram endproperty endsequence endspecify endtable endtask enum event eventually
expect export extends extern final first_match for force foreach forever fork forkjoin function
generate genvar global highz0 highz1 if iff ifnone ignore_bins illegal_bins implements implies
import incdir include initial inout input inside instance int integer interconnect interface
intersect join join_any join_none large let liblist library local localparam logic longint
macromodule mailbox matches medium modport module nand negedge nettype new nexttime nmos nor
noshowcancelled not notif0 notif1 null or output package packed parameter pmos posedge primitive
priority process program property protected pull0 pull1 pulldown pullup pulsestyle_ondetect
pulsestyle_onevent pure rand randc randcase randsequence rcmos real realtime ref reg reject_on
release repeat restrict return rnmos rpmos rtran rtranif0 rtranif1 s_always s_eventually s_nexttime
s_until s_until_with scalared semaphore sequence shortint shortreal showcancelled signed small soft
solve specify specparam static std string strong strong0 strong1 struct super supply0 supply1
sync_accept_on sync_reject_on table tagged task this throughout time timeprecision timeunit tran
tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef union unique unique0 unsigned until
until_with untyped use uwire var vectored virtual void wait wait_order wand weak weak0 weak1 while
wildcard wire with within wone wor wreal xnor xor
"""
KEYWORDS = frozenset(_KEYWORD_TEXT.split())


def verilog_spelling(name: str) -> str:
    if not re.fullmatch(r"\w+", name, re.ASCII):
        letters = unicodedata.normalize("NFKD", name)
        unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
        name = "_".join(re.findall(r"\w+", unaccented, re.ASCII))
    name = name[:_LONGEST]
    if not name or name[0].isdigit():
        return f"n{name}"
    return f"{name}_" if name in KEYWORDS else name


def blif_spelling(name: str) -> str:
    """BLIF also takes names such as a[0] and v9.1, by which tools match two circuits' ports."""
    is_plain = re.fullmatch(r"\w[\w.<>()\[\]]*", name, re.ASCII) and len(name) <= _LONGEST
    return name if is_plain else verilog_spelling(name)


def identifiers(
    names: Iterable[str], spelling: Callable[[str], str] = verilog_spelling
) -> list[str]:
    """One identifier for each name. A name that is a valid one already keeps its spelling."""
    names = list(names)
    spellings = [spelling(name) for name in names]
    taken: set[str] = set()
    numbers: dict[str, int] = {}
    for at in sorted(range(len(names)), key=lambda at: spellings[at] != names[at]):
        base = spellings[at]
        while spellings[at] in taken:
            numbers[base] = numbers.get(base, 1) + 1
            spellings[at] = f"{base}_{numbers[base]}"
        taken.add(spellings[at])
    return spellings
