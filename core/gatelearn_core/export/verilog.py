"""Threshold gates as a Verilog module, and a testbench that holds it to the dataset's rows.

Text from users reaches the files only as identifiers.
"""

from __future__ import annotations

import numpy as np

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.export.netlist import Design, netlist
from gatelearn_core.synthesis.network import Gate

_WORD_BITS = 1024  # simulators limit the length of a literal
_MOST_REPORTED = 10


def verilog(dataset: Dataset, design: Design, *, module: str = "gate") -> str:
    """A synthesizable Verilog-2001 module with a one-bit port for each input and output."""
    circuit = netlist(dataset, design, module)
    ports = [f"  input  wire {name}" for name in circuit.inputs]
    ports += [f"  output wire {name}" for name in circuit.outputs]
    lines = [
        "// Threshold gates from gatelearn. Negative terms stand on the right of each comparison.",
        *(f"// {remark}" for remark in circuit.remarks),
        f"module {module} (",
        ",\n".join(ports),
        ");",
    ]
    for gate in circuit.gates:
        keyword = "assign" if gate.name in circuit.outputs else "wire"
        lines.append(f"  {keyword} {gate.name} = {_expression(gate)};")
    return "\n".join([*lines, "endmodule", ""])


def _expression(gate: Gate) -> str:
    """Unsigned sums on both sides, with constants so wide that neither can overflow."""
    if not gate.inputs:
        return f"1'b{int(gate.threshold <= 0)}"
    if len(gate.inputs) == 1:
        return gate.inputs[0] if gate.weights[0] > 0 else f"~{gate.inputs[0]}"
    factors = (f" * {name}" for name in gate.inputs)
    terms = [*zip(gate.weights, factors, strict=True), (-gate.threshold, "")]
    sides = [[(sign * w, factor) for w, factor in terms if sign * w > 0] for sign in (1, -1)]
    bits = max(sum(w for w, _ in side) for side in sides).bit_length()
    left, right = (
        " + ".join(f"{bits}'d{w}{factor}" for w, factor in side or [(0, "")]) for side in sides
    )
    return f"{left} >= {right}"


def testbench(dataset: Dataset, design: Design, *, module: str = "gate") -> str:
    """A testbench for `verilog`'s module. It prints PASS, or the wrong rows and then fails.

    The expected values are the dataset's, not the gates'. An x stands for a don't-care.
    """
    circuit = netlist(dataset, design, module)
    outputs = list(circuit.outputs.values())
    height, width = dataset.inputs.shape
    # A truth table in textbook order needs no list of inputs: they are the row's number.
    counts = dataset.is_truth_table and np.array_equal(dataset.inputs, Dataset.rows_of(width))
    table = np.where(dataset.targets[:, outputs], np.uint8(ord("1")), np.uint8(ord("0")))
    table[~dataset.cares[:, outputs]] = ord("x")
    if not counts:
        table = np.hstack([dataset.inputs.astype(np.uint8) + ord("0"), table])
    row_bits = table.shape[1]
    rows_a_word = max(1, min(height, _WORD_BITS // row_bits))
    words = [
        table[start : start + rows_a_word].tobytes().decode()
        for start in range(0, height, rows_a_word)
    ]
    word_bits = rows_a_word * row_bits
    connections = [f".{name}(x[{at}])" for at, name in enumerate(circuit.inputs)]
    connections += [f".{name}(y[{at}])" for at, name in enumerate(circuit.outputs)]
    ports = ",\n    ".join(connections)
    stored = "\n    ".join(
        f"words[{at}] = {_literal(word.ljust(word_bits, '0'))};" for at, word in enumerate(words)
    )
    fetch = f"words[row / {rows_a_word}][row % {rows_a_word} * {row_bits} +: {row_bits}]"
    return f"""\
// Checks {module} on each of the dataset's {height} rows. An expected x is a don't-care.
module {module}_tb;
  reg [0:{width - 1}] x;
  wire [0:{len(outputs) - 1}] y;
  reg [0:{len(outputs) - 1}] expected;
  reg [0:{word_bits - 1}] words [0:{len(words) - 1}];
  integer row, k, wrong;

  {module} dut (
    {ports}
  );

  initial begin
    {stored}
    wrong = 0;
    for (row = 0; row < {height}; row = row + 1) begin
      {"x = row; expected" if counts else "{x, expected}"} = {fetch};
      #1;
      for (k = 0; k < {len(outputs)}; k = k + 1)
        if (expected[k] !== 1'bx && y[k] !== expected[k]) begin
          wrong = wrong + 1;
          if (wrong <= {_MOST_REPORTED})
            $display("row %0d, inputs %b: output %0d is %b, not %b", row, x, k, y[k], expected[k]);
        end
    end
    if (wrong != 0) $fatal(1, "FAIL: %0d wrong", wrong);
    else $display("PASS: {height} rows");
    $finish;
  end
endmodule
"""


def _literal(bits: str) -> str:
    parts = [bits[start : start + _WORD_BITS] for start in range(0, len(bits), _WORD_BITS)]
    literals = ", ".join(f"{len(part)}'b{part}" for part in parts)
    return literals if len(parts) == 1 else f"{{{literals}}}"
