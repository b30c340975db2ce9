#include "lsp/server.h"

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "lsp/protocol.h"
#include "support/random.h"
#include "support/source.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

using Json = nlohmann::json;

const Json kDocument = {{"uri", lsp::uri_of(data_path("rules/open file.rules"))}};

constexpr std::string_view kRules = R"(import compares
import "sub_mul.rules"
// Twice the number.
op twice(a) = add(a, a)
phase mine {
  /* ä𝄞 */ rule good { r = mul(x, 2); if uses(r) > 0 => r = twice(x) }
  rule bad { r = not(icmp(sub_mul(a, b, c), b, #p)) => r = icmp(a, b, #(inverse(#p))) }
}
)";

Json opening(std::string_view text) {
  return {{"method", "textDocument/didOpen"},
          {"params", {{"textDocument", {{"uri", kDocument["uri"]}, {"text", text}}}}}};
}

/// Unlike opening, this starts no proofs.
Json typing(std::string_view text) {
  return {{"method", "textDocument/didChange"},
          {"params", {{"textDocument", kDocument}, {"contentChanges", {{{"text", text}}}}}}};
}

Json asking(const std::string& what, size_t line, size_t character) {
  return {
      {"id", 1},
      {"method", "textDocument/" + what},
      {"params",
       {{"textDocument", kDocument}, {"position", {{"line", line}, {"character", character}}}}}};
}

std::vector<Json> replies_to(const std::vector<Json>& messages, int* code = nullptr) {
  std::stringstream in;
  std::stringstream out;
  for (const Json& message : messages) in << lsp::framed(message.dump());
  const int returned = lsp::serve(
      in, [&](std::string_view text) { out << text; }, "1.0");
  if (code != nullptr) *code = returned;
  std::vector<Json> replies;
  while (const auto body = lsp::read_message(out)) replies.push_back(Json::parse(*body));
  return replies;
}

Json result_of(const std::string& what, size_t line, size_t character) {
  return replies_to({typing(kRules), asking(what, line, character)}).at(1).at("result");
}

Json at(size_t line, size_t character) { return {{"line", line}, {"character", character}}; }

TEST_CASE("a session starts with the capabilities, and ends with 0 only after shutdown") {
  int code = -1;
  const auto replies = replies_to({{{"id", 1}, {"method", "initialize"}},
                                   {{"id", 2}, {"method", "workspace/symbol"}},
                                   asking("hover", 0, 0),
                                   "no object",
                                   {{"id", 3}, {"method", "shutdown"}},
                                   {{"method", "exit"}}},
                                  &code);
  REQUIRE(replies.size() == 5);
  CHECK(replies[0]["result"]["capabilities"]["hoverProvider"] == true);
  CHECK(replies[1]["error"]["code"] == -32601);
  CHECK(replies[2]["error"]["message"] == "this document is not open");
  CHECK(replies[3]["error"]["code"] == -32700);
  CHECK(code == 0);
  replies_to({{{"method", "exit"}}}, &code);
  CHECK(code == 1);
}

TEST_CASE("an error shows at its word as it is typed, and goes when it is mended") {
  const auto replies = replies_to(
      {typing("phase p {\r\n /* ä𝄞 */ rule r { r = ad(x, 0) => r = x }\r\n}"), typing(kRules)});
  const Json error = replies.at(0)["params"]["diagnostics"].at(0);
  CHECK(error["range"] == Json{{"start", at(1, 24)}, {"end", at(1, 26)}});
  CHECK(contains(error["message"].get<std::string>(), "did you mean 'add'"));
  CHECK_FALSE(contains(error["message"].get<std::string>(), "^"));
  CHECK(replies.at(1)["params"]["diagnostics"].empty());
}

TEST_CASE("opening or saving gives each rule's verdict or counterexample") {
  const Json diagnostics = replies_to({opening(kRules)}).at(1)["params"]["diagnostics"];
  std::string seen;
  for (const Json& each : diagnostics) {
    seen += each["range"]["start"]["line"].dump() + ' ' + each["severity"].dump() + ' ' +
            each["message"].get<std::string>() + '\n';
  }
  CAPTURE(seen);
  CHECK(contains(seen, "5 3 good: proved"));
  CHECK(contains(seen, "6 1 rule 'bad' is unsound"));
}

TEST_CASE("completion offers ops, terms and what the file and its imports declare") {
  std::set<std::string> labels;
  for (const Json& item : result_of("completion", 5, 0)) labels.insert(item["label"]);
  for (const char* name : {"add", "sqrt", "stride", "twice", "sub_mul", "inverse", "unshared"}) {
    CHECK_MESSAGE(labels.contains(name), name);
  }
}

TEST_CASE("hover shows a term's contract, and an op's declaration with its comment") {
  CHECK(
      contains(result_of("hover", 5, 43)["contents"]["value"].get<std::string>(), "term uses(x)"));
  CHECK(result_of("hover", 5, 63)["contents"]["value"] ==
        "````graft\n// Twice the number.\nop twice(a) = add(a, a)\n````");
  CHECK(result_of("hover", 2, 5).is_null());
}

TEST_CASE("a definition is found in the rule, the file, an import or a shipped set") {
  CHECK(result_of("definition", 5, 47)["range"]["start"] == at(5, 24));  // the matched r
  CHECK(result_of("definition", 5, 67)["range"]["start"] == at(5, 32));  // x
  CHECK(result_of("definition", 5, 63)["range"]["start"] == at(3, 3));
  CHECK(result_of("definition", 6, 28)["uri"] == lsp::uri_of(data_path("rules/sub_mul.rules")));
  const Json shipped = result_of("definition", 6, 74);
  const std::string text = read_source(lsp::path_of(shipped["uri"])).text;
  CHECK(text.substr(lsp::offset_of(text, {shipped["range"]["start"]["line"], 0}), 13) ==
        "table inverse");
}

TEST_CASE("every request gets an answer in a file that is cut off anywhere") {
  Random random(7);
  for (int trial = 0; trial < 60; ++trial) {
    const std::string_view part = kRules.substr(0, random.below(kRules.size()));
    if (!part.empty() && static_cast<unsigned char>(part.back()) >= 0x80) continue;
    const size_t line = random.below(9);
    const size_t character = random.below(80);
    const auto replies = replies_to(
        {typing(part), asking("hover", line, character), asking("definition", line, character)});
    CHECK(replies.at(1).contains("result"));
    CHECK(replies.at(2).contains("result"));
  }
}

}  // namespace
}  // namespace graft::test
