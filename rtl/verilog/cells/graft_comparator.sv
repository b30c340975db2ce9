// How a stands to b. Sign extension keeps the unsigned order too, so the size does not matter.
module graft_comparator #(
    parameter int WIDTH = 64
) (
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    input  logic             is_signed,
    output logic             less,
    output logic             equal,
    output logic             greater
);
  assign less = (a < b) != (is_signed && a[WIDTH-1] != b[WIDTH-1]);
  assign equal = a == b;
  assign greater = !less && !equal;
endmodule
