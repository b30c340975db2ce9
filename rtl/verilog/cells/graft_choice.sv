// a or b.
module graft_choice #(
    parameter int WIDTH = 64
) (
    input  logic             takes_a,
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    output logic [WIDTH-1:0] y
);
  assign y = takes_a ? a : b;
endmodule
