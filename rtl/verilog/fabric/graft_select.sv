// One of COUNT items. An index past the last gives no defined value.
module graft_select #(
    parameter int COUNT = 2,
    parameter int BITS = 1,
    parameter int INDEX_BITS = COUNT > 1 ? $clog2(COUNT) : 1
) (
    input  logic [COUNT*BITS-1:0] items,
    input  logic [INDEX_BITS-1:0] index,
    output logic [      BITS-1:0] y
);
  assign y = items[index*BITS+:BITS];
endmodule
