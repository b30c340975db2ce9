module {
  func.func @kernel(%arg0: i32, %arg1: i32) -> i32 attributes {accelerator = "neura"} {
    %0 = "neura.icmp"(%arg0, %arg1) <{cmpType = "slt"}> : (i32, i32) -> i1
    %1 = "neura.mul"(%arg0) {rhs_value = 3 : i32} : (i32) -> i32
    %2 = "neura.mul"(%1, %arg1) : (i32, i32) -> i32
    %3 = "neura.mul"(%2, %arg0) : (i32, i32) -> i32
    %4 = "neura.mul"(%3) {rhs_value = 5 : i32} : (i32) -> i32
    %5 = "neura.add"(%4, %arg1) : (i32, i32) -> i32
    %6 = "neura.xor"(%arg1, %arg0) : (i32, i32) -> i32
    %7 = "neura.mul"(%6) {rhs_value = 7 : i32} : (i32) -> i32
    %8 = "neura.mul"(%7, %arg0) : (i32, i32) -> i32
    %9 = "neura.sub"(%8, %arg1) : (i32, i32) -> i32
    %10 = "neura.sel"(%0, %5, %9) : (i1, i32, i32) -> i32
    "neura.return"(%10) : (i32) -> ()
  }
}
