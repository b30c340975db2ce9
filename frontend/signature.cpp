// From the parameters of the kernel in the LLVM dialect to the arguments of its graph.
#include <fmt/core.h>

#include "frontend/choose.h"
#include "frontend/translator.h"
#include "interp/pointee.h"

namespace graft::frontend {
namespace {

constexpr int64_t kNotFixed = -1;

/// A memref type with any strides and offset that it fixes.
struct Memref {
  Type plain;
  std::vector<int64_t> strides;
  int64_t offset = 0;
};

/// Nothing for a memref of what is no number, or with another kind of layout.
std::optional<Memref> read_memref(Type type) {
  const Source text{"", type.text()};
  const size_t comma = text.text.find(',');
  Memref memref{comma == std::string::npos ? type : Type::parse(text.text.substr(0, comma) + '>')};
  if (memref.plain.kind() != Type::Kind::memref) return std::nullopt;
  if (comma == std::string::npos) return memref;
  mlir::Scanner in(text);
  in.go_to({text.text.data() + comma + 1});
  if (!in.accept("strided") || !in.accept('<') || !in.accept('[')) return std::nullopt;
  in.list(']', [&] { memref.strides.push_back(in.accept('?') ? kNotFixed : in.integer()); });
  if (in.accept(',') && in.accept("offset") && in.accept(':') && !in.accept('?')) {
    memref.offset = in.integer();
  }
  return memref;
}

}  // namespace

Value Translator::add_parameter(Type type, std::string pointee) {
  pool_.arguments.push_back(type);
  pool_.pointees.push_back(std::move(pointee));
  return pool_.argument(static_cast<uint32_t>(pool_.arguments.size() - 1));
}

void Translator::refuse_signature(std::string_view role, Type type) {
  places_.refuse_kernel(fmt::format("{} {} {}, but graft passes only numbers and pointers",
                                    pool_.name, role, type.text()));
}

/// A vector, which is how clang passes a struct of two floats, is one argument for each lane.
std::vector<Translator::Parts> Translator::bind_parameters() {
  std::vector<Parts> bound;
  for (const mlir::Parameter& parameter : kernel_.parameters) {
    const std::vector<Leaf> lanes = layouts_.leaves(parameter.type);
    if (lanes.empty() ||
        (!is_supported(parameter.type) && !parameter.type.text().starts_with("vector"))) {
      refuse_signature("takes", parameter.type);
    }
    const bool is_known = imported_ != nullptr && bound.size() < imported_->pointees.size();
    const std::string pointee = is_known ? imported_->pointees[bound.size()] : "";
    Parts& parts = bound.emplace_back();
    for (const Leaf& lane : lanes) parts.push_back(add_parameter(lane.type, pointee));
  }
  return bound;
}

/// mlir-opt passes a memref as two pointers, an offset, its sizes and its strides. The graph takes
/// one pointer, to elements that lie row by row. Sizes that are not fixed are further arguments.
std::vector<Translator::Parts> Translator::bind_memrefs(const std::vector<Type>& types) {
  std::vector<std::optional<Memref>> memrefs;
  for (const Type type : types) {
    const std::optional<Memref>& memref = memrefs.emplace_back(read_memref(type));
    if (!memref && !is_supported(type)) refuse_signature("takes", type);
    const Type own = memref ? memref->plain.element() : type;
    const Type number = own == Type::index() ? kIndexType : own;
    add_parameter(memref ? Type::pointer() : number, memref ? number.text() : "");
  }
  std::vector<Parts> bound;
  for (uint32_t a = 0; a < types.size(); ++a) {
    bound.push_back({pool_.argument(a)});
    const std::optional<Memref>& memref = memrefs[a];
    if (!memref) continue;
    const std::vector<int64_t> shape = memref->plain.shape();
    Parts sizes;
    for (const int64_t size : shape) {
      sizes.push_back(size >= 0 ? pool_.integer(kIndexType, size)
                                : add_parameter(kIndexType, Extent{sizes.size(), a, shape}.text()));
    }
    Parts strides(shape.size(), pool_.integer(kIndexType, 1));
    for (size_t d = shape.size(); d-- > 0;) {
      if (d < memref->strides.size() && memref->strides[d] != kNotFixed) {
        strides[d] = pool_.integer(kIndexType, memref->strides[d]);
      } else if (d + 1 < shape.size()) {
        strides[d] = draft_.product(strides[d + 1], sizes[d + 1]);
      }
    }
    bound.push_back({pool_.argument(a)});
    bound.push_back({pool_.integer(kIndexType, memref->offset)});
    for (const Value size : sizes) bound.push_back({size});
    for (const Value stride : strides) bound.push_back({stride});
  }
  if (bound.size() != kernel_.parameters.size()) {
    places_.refuse_kernel("graft cannot pass the arguments of this function");
  }
  return bound;
}

std::vector<Translator::Parts> Translator::bind_signature() {
  pool_.file = places_.file();
  pool_.name = source_name(kernel_.name);
  if (imported_ != nullptr && imported_->returns_memref) {
    pool_.result = Type::pointer();
  } else if (!kernel_.results.empty()) {
    pool_.result = kernel_.results[0];
    if (!is_supported(pool_.result)) refuse_signature("returns", pool_.result);
  }
  return is_upstream() ? bind_memrefs(*imported_->upstream_parameters) : bind_parameters();
}

}  // namespace graft::frontend
