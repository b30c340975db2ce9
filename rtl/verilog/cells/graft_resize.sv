// Takes an integer from one size to another.
//
// Every value is held sign-extended to the datapath's width, a float too. A size is 0 for one bit,
// and 1 to 4 for 8 to 64 bits. A datapath of 32 bits has only the low half of the last.
module graft_resize #(
    parameter int WIDTH = 64
) (
    input  logic [WIDTH-1:0] a,
    input  logic [      2:0] from,
    input  logic [      2:0] to,
    input  logic             is_signed,
    output logic [WIDTH-1:0] y
);
  wire [31:0] x = a[31:0];
  wire widens = from < to;
  wire fills = is_signed || !widens;

  always_comb
    case (widens ? from : to)
      3'd0: y = WIDTH'({{63{fills && x[0]}}, x[0]});
      3'd1: y = WIDTH'({{56{fills && x[7]}}, x[7:0]});
      3'd2: y = WIDTH'({{48{fills && x[15]}}, x[15:0]});
      3'd3: y = WIDTH'({{32{fills && x[31]}}, x[31:0]});
      default: y = a;
    endcase
endmodule
