"""The circuit files that a network, or the gates of an analysis, can be written as."""

from gatelearn_core.export.blif import blif
from gatelearn_core.export.gate_list import gate_list
from gatelearn_core.export.verilog import testbench, verilog

WRITERS = {"verilog": verilog, "testbench": testbench, "blif": blif, "th": gate_list}
SUFFIXES = {"verilog": ".v", "testbench": ".v", "blif": ".blif", "th": ".th"}
