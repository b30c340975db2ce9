// The dialect of July 2025: constants are granted once and gated in every round. Returns 12.
func.func @kernel() -> i32 attributes {accelerator = "neura"} {
  %three = "neura.constant"() <{predicate = true, value = 3 : i32}> : () -> !neura.data<i32, i1>
  %step = "neura.grant_once"(%three) : (!neura.data<i32, i1>) -> !neura.data<i32, i1>
  %zero = "neura.grant_once"() <{constant_value = 0 : i32}> : () -> !neura.data<i32, i1>
  %one = "neura.grant_once"() <{constant_value = 1 : i32}> : () -> !neura.data<i32, i1>
  %back = neura.reserve : !neura.data<i32, i1>
  %total = "neura.phi"(%back, %zero) : (!neura.data<i32, i1>, !neura.data<i32, i1>) -> !neura.data<i32, i1>
  %more = "neura.icmp"(%total) <{cmpType = "slt"}> {rhs_value = 10 : i32} : (!neura.data<i32, i1>) -> !neura.data<i1, i1>
  %stride = neura.grant_predicate %step, %more : !neura.data<i32, i1>, !neura.data<i1, i1> -> !neura.data<i32, i1>
  %extra = neura.grant_predicate %one, %more : !neura.data<i32, i1>, !neura.data<i1, i1> -> !neura.data<i32, i1>
  %sum = "neura.add"(%total, %stride) : (!neura.data<i32, i1>, !neura.data<i32, i1>) -> !neura.data<i32, i1>
  %next = "neura.add"(%sum, %extra) : (!neura.data<i32, i1>, !neura.data<i32, i1>) -> !neura.data<i32, i1>
  neura.ctrl_mov %next -> %back : !neura.data<i32, i1> !neura.data<i32, i1>
  %done = "neura.not"(%more) : (!neura.data<i1, i1>) -> !neura.data<i1, i1>
  %result = neura.grant_predicate %total, %done : !neura.data<i32, i1>, !neura.data<i1, i1> -> !neura.data<i32, i1>
  "neura.return"(%result) : (!neura.data<i32, i1>) -> ()
}
