// A shift by less than the size. One rotator serves all three kinds, and a mask fills in the rest.
module graft_shifter #(
    parameter int WIDTH = 64
) (
    input  logic [        WIDTH-1:0] a,
    input  logic [$clog2(WIDTH)-1:0] count,
    input  logic                     left,
    input  logic                     is_signed,
    input  logic [              2:0] size,
    output logic [        WIDTH-1:0] y
);
  wire [WIDTH-1:0] x;
  graft_resize #(.WIDTH(WIDTH)) extend (.a(a), .from(size), .to(3'd4), .is_signed(is_signed), .y(x));

  wire [$clog2(WIDTH)-1:0] turn = left ? -count : count;
  wire [WIDTH-1:0] rotated = WIDTH'({x, x} >> turn);
  wire [WIDTH-1:0] kept = left ? {WIDTH{1'b1}} << count : {WIDTH{1'b1}} >> count;
  wire [WIDTH-1:0] shifted = is_signed && x[WIDTH-1] ? rotated | ~kept : rotated & kept;

  graft_resize #(.WIDTH(WIDTH)) wrap (.a(shifted), .from(3'd4), .to(size), .is_signed(1'b1), .y(y));
endmodule
