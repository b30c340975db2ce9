// A SIMULATION MODEL of float division and of <math.h>. To synthesis it is a black box.
// testbench/math.cpp numbers the functions and calls the C library.
module graft_math_model #(
    parameter int WIDTH = 64
) (
    input  logic [      7:0] number,
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    input  logic [WIDTH-1:0] c,
    input  logic [      2:0] size,
    output logic [WIDTH-1:0] y
);
`ifdef VERILATOR
  // A call through the DPI would keep Verilator from compiling all ALUs as one.
  assign y = WIDTH'($c64("graft_math(", number, ", ", size == 3'd4, ", ", a, ", ", b, ", ", c, ")"));
`systemc_imp_header
extern "C" long long graft_math(int which, int is_double, long long a, long long b, long long c);
`verilog
`elsif SYNTHESIS
`elsif __ICARUS__
  // Icarus has no DPI, so there these results are unknown.
  assign y = 'x;
`else
  import "DPI-C" pure function longint graft_math(
      input int which, input int is_double, input longint first, input longint second, input longint third);

  assign y = WIDTH'(graft_math(32'(number), 32'(size == 3'd4), 64'(a), 64'(b), 64'(c)));
`endif
endmodule
