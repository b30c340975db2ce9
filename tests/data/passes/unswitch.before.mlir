// plan at depth 1: unswitched
// for (int i = 0; i < n; i++) if (wanted) for (int j = 0; j < n; j++) a[j] = i;
func.func @kernel(%a: !llvm.ptr, %n: i32, %wanted: i1) attributes {accelerator = "neura"} {
  %zero = "neura.constant"() <{value = 0 : i32}> : () -> i32
  neura.br %zero : i32 to ^rows
^rows(%i: i32):
  %more_rows = "neura.icmp"(%i, %n) <{cmpType = "slt"}> : (i32, i32) -> i1
  neura.cond_br %more_rows : i1 then to ^row else to ^end
^row:
  neura.cond_br %wanted : i1 then %zero : i32 to ^columns else to ^next_row
^columns(%j: i32):
  %more_columns = "neura.icmp"(%j, %n) <{cmpType = "slt"}> : (i32, i32) -> i1
  neura.cond_br %more_columns : i1 then to ^column else to ^next_row
^column:
  neura.store_indexed %i to %a[%j : i32] !llvm.ptr : i32
  %next_j = "neura.add"(%j) {rhs_value = 1 : i32} : (i32) -> i32
  neura.br %next_j : i32 to ^columns
^next_row:
  %next_i = "neura.add"(%i) {rhs_value = 1 : i32} : (i32) -> i32
  neura.br %next_i : i32 to ^rows
^end:
  "neura.return"() : () -> ()
}
