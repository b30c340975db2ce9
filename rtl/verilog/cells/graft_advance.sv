// Moves a pointer by bytes or by elements. A pointer is a byte address, below two bits that hold
// the logarithm of its array's element size.
module graft_advance #(
    parameter int ADDRESS_BITS = 24
) (
    input  logic [ADDRESS_BITS+1:0] base,
    input  logic [ADDRESS_BITS-1:0] offset,
    input  logic                    in_elements,
    output logic [ADDRESS_BITS+1:0] y
);
  wire [1:0] scale = base[ADDRESS_BITS+:2];

  assign y = {scale, base[ADDRESS_BITS-1:0] + (in_elements ? offset << scale : offset)};
endmodule
