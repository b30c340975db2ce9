// A quotient or a remainder, after STAGES - 1 cycles. It is long division, in which each stage
// finds its share of the quotient's bits.
module graft_divider #(
    parameter int WIDTH = 64,
    parameter int STAGES = 1
) (
    input  logic             clk,
    input  logic             advance,
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    input  logic             is_signed,
    input  logic             gives_remainder,
    input  logic [      2:0] size,
    output logic [WIDTH-1:0] y
);
  wire a_negative = is_signed && a[WIDTH-1];
  wire b_negative = is_signed && b[WIDTH-1];
  wire [WIDTH-1:0] mask = size == 3'd0 ? WIDTH'(1) : ~({WIDTH{1'b1}} << (4 << size));

  for (genvar s = 0; s < STAGES; s++) begin : g_stage
    // The dividend's bits leave `digits` at the top, and the quotient's come in below.
    wire [WIDTH-1:0] divisor, rest_in, digits_in;
    logic [WIDTH-1:0] rest, digits;
    logic [WIDTH:0] trial;
    always_comb begin
      {rest, digits, trial} = {rest_in, digits_in, {(WIDTH + 1) {1'b0}}};
      for (int k = s * WIDTH / STAGES; k < (s + 1) * WIDTH / STAGES; k++) begin
        trial = {rest, digits[WIDTH-1]} - {1'b0, divisor};
        rest = trial[WIDTH] ? {rest[WIDTH-2:0], digits[WIDTH-1]} : trial[WIDTH-1:0];
        digits = {digits[WIDTH-2:0], !trial[WIDTH]};
      end
    end
    if (s == 0) begin : g_first
      assign divisor = (b_negative ? -b : b) & mask;
      assign {rest_in, digits_in} = {{WIDTH{1'b0}}, (a_negative ? -a : a) & mask};
    end else begin : g_next
      graft_pipe #(.BITS(3 * WIDTH)) pipe (
          .clk(clk), .advance(advance), .y({divisor, rest_in, digits_in}),
          .a({g_stage[s-1].divisor, g_stage[s-1].rest, g_stage[s-1].digits}));
    end
  end

  wire negative, is_remainder;
  wire [2:0] to;
  graft_pipe #(.BITS(5), .CYCLES(STAGES - 1)) kinds (
      .clk(clk), .advance(advance), .y({negative, is_remainder, to}),
      .a({a_negative != (b_negative && !gives_remainder), gives_remainder, size}));
  wire [WIDTH-1:0] magnitude = is_remainder ? g_stage[STAGES-1].rest : g_stage[STAGES-1].digits;
  graft_resize #(.WIDTH(WIDTH)) wrap (
      .a(negative ? -magnitude : magnitude), .from(3'd4), .to(to), .is_signed(1'b1), .y(y));
endmodule
