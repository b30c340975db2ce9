module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr, %arg3: i32, %arg4: i64, %arg5: i32) attributes {accelerator = "neura"} {
    %0 = "neura.cast"(%arg3) <{cast_type = "trunc"}> : (i32) -> i16
    %1 = "neura.cast"(%arg3) <{cast_type = "trunc"}> : (i32) -> i16
    neura.br %0 : i16 to ^bb8
  ^bb1(%2: i16):
    %3 = "neura.icmp"(%11, %2) <{cmpType = "sgt"}> : (i16, i16) -> i1
    neura.cond_br %3 : i1 then to ^bb10 else to ^bb2
  ^bb2:
    neura.br %9, %10 : i32, i16 to ^bb5
  ^bb3:
    %4 = "neura.add"(%13) {rhs_value = 1 : i16} : (i16) -> i16
    neura.br %4 : i16 to ^bb8
  ^bb4:
    "neura.return"() : () -> ()
  ^bb5(%5: i32, %6: i16):
    %7 = "neura.icmp"(%5) <{cmpType = "sgt"}> {rhs_value = 0 : i32} : (i32) -> i1
    neura.cond_br %7 : i1 then to ^bb9 else to ^bb4
  ^bb6:
    %8 = "neura.constant"() <{value = true}> : () -> i1
    neura.cond_br %8 : i1 then %arg3, %13 : i32, i16 to ^bb5 else %arg3, %13 : i32, i16 to ^bb7
  ^bb7(%9: i32, %10: i16):
    %11 = "neura.cast"(%9) <{cast_type = "trunc"}> : (i32) -> i16
    %12 = "neura.constant"() <{value = 0 : i16}> : () -> i16
    neura.br %12 : i16 to ^bb1
  ^bb8(%13: i16):
    %14 = "neura.icmp"(%13, %1) <{cmpType = "sgt"}> : (i16, i16) -> i1
    neura.cond_br %14 : i1 then to ^bb6 else to ^bb12
  ^bb9:
    %15 = "neura.ashr"(%5) {rhs_value = 1 : i32} : (i32) -> i32
    %16 = neura.sext %6 : i16 -> i32
    %17 = neura.sext %6 : i16 -> i64
    %18 = "neura.add"(%17) {rhs_value = 3 : i64} : (i64) -> i64
    neura.store_indexed %16 to %arg1[%18 : i64] !llvm.ptr : i32
    neura.br %15, %6 : i32, i16 to ^bb7
  ^bb10:
    neura.br to ^bb11
  ^bb11:
    %19 = "neura.add"(%2) {rhs_value = 2 : i16} : (i16) -> i16
    neura.br %19 : i16 to ^bb1
  ^bb12:
    %20 = neura.sext %13 : i16 -> i64
    %21 = "neura.sub"(%20) {lhs_value = 12 : i64} : (i64) -> i64
    %22 = "neura.gep"(%arg0, %21) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    "neura.store"(%22) {lhs_value = 1 : i32} : (!llvm.ptr) -> ()
    neura.br to ^bb3
  }
}
