// One step from indices to an offset: index * factor + addend.
module graft_scale #(
    parameter int ADDRESS_BITS = 24
) (
    input  logic [ADDRESS_BITS-1:0] index,
    input  logic [ADDRESS_BITS-1:0] factor,
    input  logic [ADDRESS_BITS-1:0] addend,
    output logic [ADDRESS_BITS-1:0] y
);
  assign y = index * factor + addend;
endmodule
