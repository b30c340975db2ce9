// Shapes that people write by hand and no front end leaves. Returns x + 5.
func.func @kernel(%arg0: i32) -> i32 attributes {accelerator = "neura", dataflow_mode = "predicate"} {
  %x = "neura.constant"() <{value = "%arg0"}> : () -> !neura.data<i32, i1>
  %held = "neura.grant_always"(%x) : (!neura.data<i32, i1>) -> !neura.data<i32, i1>
  %yes = "neura.constant"() <{value = true}> : () -> !neura.data<i1, i1>
  %start = "neura.grant_once"() <{constant_value = true}> : () -> !neura.data<i1, i1>
  %first = neura.grant_predicate %x, %start : !neura.data<i32, i1>, !neura.data<i1, i1> -> !neura.data<i32, i1>
  %back = neura.reserve : !neura.data<i32, i1>
  %positive = "neura.icmp"(%held) <{cmpType = "sgt"}> {rhs_value = 0 : i32} : (!neura.data<i32, i1>) -> !neura.data<i1, i1>
  %token = neura.grant_predicate %positive, %positive : !neura.data<i1, i1>, !neura.data<i1, i1> -> !neura.data<i1, i1>
  %up = neura.grant_predicate %first, %token : !neura.data<i32, i1>, !neura.data<i1, i1> -> !neura.data<i32, i1>
  %other = "neura.not"(%positive) : (!neura.data<i1, i1>) -> !neura.data<i1, i1>
  %down = neura.grant_predicate %first, %other : !neura.data<i32, i1>, !neura.data<i1, i1> -> !neura.data<i32, i1>
  %joined = "neura.phi"(%back, %up, %down) : (!neura.data<i32, i1>, !neura.data<i32, i1>, !neura.data<i32, i1>) -> !neura.data<i32, i1>
  %alone = "neura.phi"(%joined) : (!neura.data<i32, i1>) -> !neura.data<i32, i1>
  %two = "neura.add"(%alone) {rhs_value = 2 : i32} : (!neura.data<i32, i1>) -> !neura.data<i32, i1>
  %five = "neura.add"(%two) {rhs_value = 3 : i32} : (!neura.data<i32, i1>) -> !neura.data<i32, i1>
  %wide = "neura.cast"(%five) <{cast_type = "int_to_index"}> : (!neura.data<i32, i1>) -> !neura.data<index, i1>
  %same = "neura.cast"(%wide) <{cast_type = "index_to_int"}> : (!neura.data<index, i1>) -> !neura.data<i64, i1>
  %result = "neura.cast"(%same) <{cast_type = "trunc"}> : (!neura.data<i64, i1>) -> !neura.data<i32, i1>
  %never = "neura.not"(%yes) : (!neura.data<i1, i1>) -> !neura.data<i1, i1>
  %again = neura.grant_predicate %result, %never : !neura.data<i32, i1>, !neura.data<i1, i1> -> !neura.data<i32, i1>
  neura.ctrl_mov %again -> %back : !neura.data<i32, i1> !neura.data<i32, i1>
  neura.return_value %result : !neura.data<i32, i1>
  neura.yield
}
