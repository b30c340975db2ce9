module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr, %arg3: i32, %arg4: i64, %arg5: i32) -> i32 attributes {accelerator = "neura"} {
    %0 = "neura.gep"(%arg0) <{operandSegmentSizes = array<i32: 1, 0>}> {operand_1_value = 2 : i64} : (!llvm.ptr) -> !llvm.ptr
    "neura.store"(%0) {lhs_value = 5 : i32} : (!llvm.ptr) -> ()
    neura.br %arg3 : i32 to ^bb4
  ^bb1:
    neura.br %6 : i32 to ^bb4
  ^bb2:
    neura.br to ^bb8
  ^bb3:
    %1 = neura.sext %6 : i32 -> i64
    neura.br %arg4 : i64 to ^bb11
  ^bb4(%2: i32):
    %3 = "neura.icmp"(%2) <{cmpType = "sgt"}> {rhs_value = 0 : i32} : (i32) -> i1
    %4 = "neura.and"(%3) {rhs_value = false} : (i1) -> i1
    neura.cond_br %4 : i1 then to ^bb6 else to ^bb10
  ^bb5:
    %5 = "neura.add"(%12) {rhs_value = 1 : i64} : (i64) -> i64
    neura.br %5 : i64 to ^bb11
  ^bb6:
    %6 = "neura.sub"(%2) {rhs_value = 1 : i32} : (i32) -> i32
    %7 = neura.sext %6 : i32 -> i64
    %8 = neura.load_indexed %arg0[%7 : i64] !llvm.ptr : i32
    %9 = "neura.icmp"(%8) <{cmpType = "sgt"}> {rhs_value = 1 : i32} : (i32) -> i1
    neura.cond_br %9 : i1 then to ^bb12 else to ^bb1
  ^bb7:
    neura.br to ^bb8
  ^bb8:
    neura.br to ^bb1
  ^bb9:
    neura.br to ^bb5
  ^bb10:
    %10 = "neura.constant"() <{value = 2 : i32}> : () -> i32
    %11 = "neura.add"(%10, %arg5) : (i32, i32) -> i32
    "neura.return"(%11) : (i32) -> ()
  ^bb11(%12: i64):
    %13 = "neura.icmp"(%12, %1) <{cmpType = "ule"}> : (i64, i64) -> i1
    neura.cond_br %13 : i1 then to ^bb9 else to ^bb7
  ^bb12:
    %14 = "neura.or"(%6, %arg5) : (i32, i32) -> i32
    %15 = "neura.icmp"(%14) <{cmpType = "ult"}> {rhs_value = 3 : i32} : (i32) -> i1
    neura.cond_br %15 : i1 then to ^bb3 else to ^bb2
  }
}
