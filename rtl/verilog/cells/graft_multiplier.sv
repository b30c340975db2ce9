// a * b, wrapped to the size.
module graft_multiplier #(
    parameter int WIDTH = 64
) (
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    input  logic [      2:0] size,
    output logic [WIDTH-1:0] y
);
  wire [WIDTH-1:0] product = a * b;

  graft_resize #(.WIDTH(WIDTH)) wrap (.a(product), .from(3'd4), .to(size), .is_signed(1'b1), .y(y));
endmodule
