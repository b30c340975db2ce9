// a * b, wrapped to the size, after STAGES - 1 cycles. Each stage adds the products of some bits of
// b. Operands that are known to be extensions of A_BITS and B_BITS need only a small multiplier.
module graft_multiplier #(
    parameter int WIDTH = 64,
    parameter int STAGES = 1,
    parameter int A_BITS = WIDTH,
    parameter int B_BITS = WIDTH
) (
    input  logic             clk,
    input  logic             advance,
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    input  logic [      2:0] size,
    output logic [WIDTH-1:0] y
);
  wire [WIDTH-1:0] product;
  if (A_BITS + B_BITS <= WIDTH) begin : g_narrow
    wire signed [A_BITS+B_BITS-1:0] early = $signed(a[A_BITS-1:0]) * $signed(b[B_BITS-1:0]);
    wire signed [A_BITS+B_BITS-1:0] late;
    graft_pipe #(.BITS(A_BITS + B_BITS), .CYCLES(STAGES - 1)) pipe (
        .clk(clk), .advance(advance), .a(early), .y(late));
    assign product = WIDTH'(late);
    wire unused = &{a, b};
  end else begin : g_wide
    localparam int STEP = (WIDTH + STAGES - 1) / STAGES;
    for (genvar s = 0; s < STAGES; s++) begin : g_stage
      wire [WIDTH-1:0] factor, digits, sum_in;
      wire [WIDTH-1:0] sum = sum_in + factor * WIDTH'(digits[STEP-1:0]);
      wire unused = &digits;
      if (s == 0) begin : g_first
        assign {factor, digits, sum_in} = {a, b, {WIDTH{1'b0}}};
      end else begin : g_next
        graft_pipe #(.BITS(3 * WIDTH)) pipe (
            .clk(clk), .advance(advance), .y({factor, digits, sum_in}),
            .a({g_stage[s-1].factor << STEP, g_stage[s-1].digits >> STEP, g_stage[s-1].sum}));
      end
    end
    assign product = g_stage[STAGES-1].sum;
  end

  wire [2:0] to;
  graft_pipe #(.BITS(3), .CYCLES(STAGES - 1)) sizes (.clk(clk), .advance(advance), .a(size), .y(to));
  graft_resize #(.WIDTH(WIDTH)) wrap (.a(product), .from(3'd4), .to(to), .is_signed(1'b1), .y(y));
endmodule
