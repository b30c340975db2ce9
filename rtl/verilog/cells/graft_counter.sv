// loop_control. Each step gives the index and true, and the one after the last gives only false.
// Without RESTARTS a loop runs once and its bounds are constants, so only the index is state.
module graft_counter #(
    parameter int WIDTH = 64,
    parameter int COUNT = 4,
    parameter bit RESTARTS = 1'b1,
    parameter int INDEX_BITS = COUNT > 1 ? $clog2(COUNT) : 1
) (
    input  logic                  clk,
    input  logic                  clear,
    input  logic [INDEX_BITS-1:0] index,      // which of the unit's loops
    input  logic                  enable,     // the op issues, and its parent is valid and true
    input  logic [     WIDTH-1:0] start,
    input  logic [     WIDTH-1:0] stop,
    input  logic [     WIDTH-1:0] step,       // its sign is ignored
    input  logic                  rises,
    input  logic                  runs_once,
    input  logic [           2:0] size,
    output logic [     WIDTH-1:0] y,
    output logic                  goes_on,
    output logic                  steps
);
  wire running, finished;
  wire [WIDTH-1:0] held, next, limit, stride;

  assign steps = enable && !finished;
  assign y = running ? held : start;

  if (RESTARTS) begin : g_bounds
    wire [2*WIDTH-1:0] bounds;
    graft_table #(.WORDS(COUNT), .BITS(2 * WIDTH)) held_bounds (
        .clk(clk), .write(steps && !running), .write_index(index), .write_data({stop, step}),
        .index(index), .data(bounds));
    assign {limit, stride} = running ? bounds : {stop, step};
  end else begin : g_constants
    assign {limit, stride} = {stop, step};
  end

  wire less, greater, unused_equal;
  graft_comparator #(.WIDTH(WIDTH)) test (
      .a(y), .b(limit), .is_signed(1'b1), .less(less), .equal(unused_equal), .greater(greater));
  assign goes_on = rises ? less : greater;

  graft_adder #(.WIDTH(WIDTH)) advance (
      .a(y), .b(stride), .subtracts(stride[WIDTH-1] == rises), .size(size), .y(next));
  graft_state #(.WIDTH(WIDTH), .COUNT(COUNT)) position (
      .clk(clk), .clear(clear), .index(index), .write(steps), .next(next), .next_valid(goes_on),
      .y(held), .valid(running));
  graft_flags #(.COUNT(COUNT)) ended (
      .clk(clk), .clear(clear), .index(index), .write(steps),
      .next(!goes_on && (runs_once || !RESTARTS)), .y(finished));
endmodule
