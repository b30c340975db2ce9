module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr, %arg3: i32, %arg4: i64, %arg5: i32) attributes {accelerator = "neura"} {
    %0 = "neura.constant"() <{value = false}> : () -> i1
    %1 = "neura.constant"() <{value = 1 : i32}> : () -> i32
    neura.cond_br %0 : i1 then %arg3, %arg5, %1, %0 : i32, i32, i32, i1 to ^bb1 else %0, %arg3, %arg5, %1 : i1, i32, i32, i32 to ^bb3
  ^bb1(%2: i32, %3: i32, %4: i32, %5: i1):
    %6 = "neura.icmp"(%2) <{cmpType = "sgt"}> {rhs_value = 0 : i32} : (i32) -> i1
    %7 = "neura.or"(%3) {lhs_value = -2 : i32} : (i32) -> i32
    %8 = "neura.icmp"(%7, %arg5) <{cmpType = "ne"}> : (i32, i32) -> i1
    %9 = "neura.and"(%6, %8) : (i1, i1) -> i1
    neura.cond_br %9 : i1 then to ^bb2 else to ^bb4
  ^bb2:
    %10 = "neura.sub"(%2) {rhs_value = 1 : i32} : (i32) -> i32
    %11 = "neura.mul"(%4, %3) : (i32, i32) -> i32
    %12 = "neura.and"(%4, %11) : (i32, i32) -> i32
    %13 = "neura.add"(%3, %12) : (i32, i32) -> i32
    neura.br %5, %10, %13, %4 : i1, i32, i32, i32 to ^bb3
  ^bb3(%14: i1, %15: i32, %16: i32, %17: i32):
    neura.cond_br %14 : i1 then to ^bb5 else %16, %17 : i32, i32 to ^bb6
  ^bb4:
    "neura.return"() : () -> ()
  ^bb5:
    neura.br %arg3, %16, %17 : i32, i32, i32 to ^bb7
  ^bb6(%18: i32, %19: i32):
    neura.br %15, %18, %19, %14 : i32, i32, i32, i1 to ^bb1
  ^bb7(%20: i32, %21: i32, %22: i32):
    %23 = "neura.icmp"(%20) <{cmpType = "sgt"}> {rhs_value = 0 : i32} : (i32) -> i1
    neura.cond_br %23 : i1 then to ^bb8 else to ^bb9
  ^bb8:
    %24 = "neura.sub"(%20) {rhs_value = 1 : i32} : (i32) -> i32
    %25 = "neura.icmp"(%21) <{cmpType = "ne"}> {rhs_value = 0 : i32} : (i32) -> i1
    neura.cond_br %25 : i1 then to ^bb10 else %21 : i32 to ^bb11
  ^bb9:
    neura.br %21, %22 : i32, i32 to ^bb6
  ^bb10:
    %26 = "neura.rem"(%22, %21) : (i32, i32) -> i32
    neura.br %26 : i32 to ^bb11
  ^bb11(%27: i32):
    %28 = "neura.add"(%22) {rhs_value = 5 : i32} : (i32) -> i32
    neura.br %24, %27, %28 : i32, i32, i32 to ^bb7
  }
}
