// A SIMULATION MODEL of integer division. To synthesis it is a black box.
module graft_divider_model #(
    parameter int WIDTH = 64
) (
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    input  logic             is_signed,
    input  logic             gives_remainder,
    input  logic [      2:0] size,
    output logic [WIDTH-1:0] y
);
`ifndef SYNTHESIS
  wire a_negative = is_signed && a[WIDTH-1];
  wire b_negative = is_signed && b[WIDTH-1];
  wire [WIDTH-1:0] mask = size == 3'd0 ? WIDTH'(1) : ~({WIDTH{1'b1}} << (4 << size));
  wire [WIDTH-1:0] dividend = (a_negative ? -a : a) & mask;
  wire [WIDTH-1:0] divisor = (b_negative ? -b : b) & mask;
  wire [WIDTH-1:0] magnitude = gives_remainder ? dividend % divisor : dividend / divisor;
  wire negative = a_negative != (b_negative && !gives_remainder);

  graft_resize #(.WIDTH(WIDTH)) wrap (
      .a(negative ? -magnitude : magnitude), .from(3'd4), .to(size), .is_signed(1'b1), .y(y));
`endif
endmodule
