// a + b or a - b, wrapped to the size.
module graft_adder #(
    parameter int WIDTH = 64
) (
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    input  logic             subtracts,
    input  logic [      2:0] size,
    output logic [WIDTH-1:0] y
);
  wire [WIDTH-1:0] sum = a + (subtracts ? ~b : b) + WIDTH'(subtracts);

  graft_resize #(.WIDTH(WIDTH)) wrap (.a(sum), .from(3'd4), .to(size), .is_signed(1'b1), .y(y));
endmodule
