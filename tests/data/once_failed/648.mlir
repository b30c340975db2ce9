module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr, %arg3: i32, %arg4: i64, %arg5: i32) -> i32 attributes {accelerator = "neura"} {
    %0 = "neura.gep"(%arg1) <{operandSegmentSizes = array<i32: 1, 0>}> {operand_1_value = 0 : i64} : (!llvm.ptr) -> !llvm.ptr
    %1 = "neura.load"(%0) : (!llvm.ptr) -> i32
    %2 = "neura.icmp"(%1) <{cmpType = "sle"}> {rhs_value = 0 : i32} : (i32) -> i1
    neura.br %arg4 : i64 to ^bb1
  ^bb1(%3: i64):
    %4 = "neura.icmp"(%3) <{cmpType = "eq"}> {rhs_value = 2 : i64} : (i64) -> i1
    neura.cond_br %4 : i1 then to ^bb4 else to ^bb2
  ^bb2:
    %5 = "neura.cast"(%3) <{cast_type = "trunc"}> : (i64) -> i32
    %6 = "neura.mul"(%arg3) {rhs_value = 0 : i32} : (i32) -> i32
    %7 = "neura.add"(%5, %6) : (i32, i32) -> i32
    %8 = "neura.add"(%3) {rhs_value = 3 : i64} : (i64) -> i64
    %9 = "neura.gep"(%arg0, %8) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    "neura.store"(%7, %9) : (i32, !llvm.ptr) -> ()
    neura.br to ^bb3
  ^bb3:
    %10 = "neura.add"(%3) {rhs_value = -1 : i64} : (i64) -> i64
    neura.br %10 : i64 to ^bb1
  ^bb4:
    %11 = "neura.gep"(%arg0) <{operandSegmentSizes = array<i32: 1, 0>}> {operand_1_value = 2 : i64} : (!llvm.ptr) -> !llvm.ptr
    "neura.store"(%11) {lhs_value = 0 : i32} : (!llvm.ptr) -> ()
    %12 = "neura.cast"(%3) <{cast_type = "trunc"}> : (i64) -> i32
    %13 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.cond_br %2 : i1 then %12, %13, %2 : i32, i32, i1 to ^bb5 else %12, %13 : i32, i32 to ^bb7
  ^bb5(%14: i32, %15: i32, %16: i1):
    %17 = "neura.icmp"(%14) <{cmpType = "sgt"}> {rhs_value = 0 : i32} : (i32) -> i1
    neura.cond_br %17 : i1 then to ^bb6 else to ^bb8
  ^bb6:
    %18 = "neura.sub"(%14) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %18, %15 : i32, i32 to ^bb7
  ^bb7(%19: i32, %20: i32):
    %21 = "neura.icmp"(%19) <{cmpType = "eq"}> {rhs_value = 2 : i32} : (i32) -> i1
    %22 = "neura.not"(%21) : (i1) -> i1
    neura.br %19, %20, %22 : i32, i32, i1 to ^bb5
  ^bb8:
    %23 = neura.zext %16 : i1 -> i32
    %24 = "neura.sub"(%15, %23) : (i32, i32) -> i32
    "neura.return"(%24) : (i32) -> ()
  }
}
