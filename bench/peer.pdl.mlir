// The work that mlir-opt's run-time pattern engine does in `./dev bench`: one sweep for each of
// three patterns. PDL cannot count uses, so it also fuses products that are shared.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%payload: !transform.any_op) {
    transform.with_pdl_patterns %payload : !transform.any_op {
    ^patterns(%scope: !transform.any_op):
      pdl.pattern @fold_into_grant : benefit(1) {
        %number = attribute
        %data = type
        %source = operation "neura.constant" {"value" = %number} -> (%data : !pdl.type)
        %wire = result 0 of %source
        %grant = operation "neura.grant_once"(%wire : !pdl.value) -> (%data : !pdl.type)
        rewrite %grant {
          %folded = operation "neura.grant_once" {"constant_value" = %number} -> (%data : !pdl.type)
          replace %grant with %folded
          erase %source
        }
      }
      pdl.pattern @product_plus_addend : benefit(1) {
        %data = type
        %x = operand
        %y = operand
        %addend = operand
        %multiply = operation "neura.mul"(%x, %y : !pdl.value, !pdl.value) -> (%data : !pdl.type)
        %product = result 0 of %multiply
        %sum = operation "neura.add"(%product, %addend : !pdl.value, !pdl.value) -> (%data : !pdl.type)
        rewrite %sum {
          %fused = operation "neura.mul_add"(%x, %y, %addend : !pdl.value, !pdl.value, !pdl.value) -> (%data : !pdl.type)
          replace %sum with %fused
        }
      }
      pdl.pattern @addend_plus_product : benefit(1) {
        %data = type
        %x = operand
        %y = operand
        %addend = operand
        %multiply = operation "neura.mul"(%x, %y : !pdl.value, !pdl.value) -> (%data : !pdl.type)
        %product = result 0 of %multiply
        %sum = operation "neura.add"(%addend, %product : !pdl.value, !pdl.value) -> (%data : !pdl.type)
        rewrite %sum {
          %fused = operation "neura.mul_add"(%x, %y, %addend : !pdl.value, !pdl.value, !pdl.value) -> (%data : !pdl.type)
          replace %sum with %fused
        }
      }
      transform.sequence %scope : !transform.any_op failures(propagate) {
      ^sweeps(%graph: !transform.any_op):
        %grants = pdl_match @fold_into_grant in %graph : (!transform.any_op) -> !transform.any_op
        %first = pdl_match @product_plus_addend in %graph : (!transform.any_op) -> !transform.any_op
        %second = pdl_match @addend_plus_product in %graph : (!transform.any_op) -> !transform.any_op
      }
    }
    transform.yield
  }
}
