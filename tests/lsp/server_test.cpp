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

using nlohmann::json;

const json kDocument = {{"uri", lsp::uri_of(data_path("rules/open file.rules"))}};

constexpr std::string_view kRules = R"(import compares
import "sub_mul.rules"
// Twice the number.
op twice(a) = add(a, a)
phase mine {
  /* ä𝄞 */ rule good { r = mul(x, 2); if uses(r) > 0 => r = twice(x) }
  rule bad { r = not(icmp(sub_mul(a, b, c), b, #p)) => r = icmp(a, b, #(inverse(#p))) }
}
)";

json opening(std::string_view text) {
  return {{"method", "textDocument/didOpen"},
          {"params", {{"textDocument", {{"uri", kDocument["uri"]}, {"text", text}}}}}};
}

/// Unlike opening, this starts no proofs.
json typing(std::string_view text) {
  return {{"method", "textDocument/didChange"},
          {"params", {{"textDocument", kDocument}, {"contentChanges", {{{"text", text}}}}}}};
}

json asking(const std::string& what, size_t line, size_t character) {
  return {
      {"id", 1},
      {"method", "textDocument/" + what},
      {"params",
       {{"textDocument", kDocument}, {"position", {{"line", line}, {"character", character}}}}}};
}

const json kInitialize = {{"id", 0}, {"method", "initialize"}};
const json kShutdown = {{"id", 3}, {"method", "shutdown"}};
const json kExit = {{"method", "exit"}};

/// The server's messages, with {"exit": CODE} where it asks to end the process.
std::vector<json> session(const std::vector<json>& messages) {
  std::stringstream in;
  std::stringstream out;
  for (const json& message : messages) in << lsp::framed(message.dump());
  const auto send = [&](std::string_view text) { out << text; };
  const auto exit = [&](int code) { send(lsp::framed(json{{"exit", code}}.dump())); };
  lsp::serve(in, {send, exit, "1.0"});
  std::vector<json> replies;
  while (const auto body = lsp::read_message(out)) replies.push_back(json::parse(*body));
  return replies;
}

std::vector<json> replies_to(std::vector<json> messages) {
  messages.insert(messages.begin(), kInitialize);
  const std::vector<json> replies = session(messages);
  return {replies.begin() + 1, replies.end()};
}

json result_of(const std::string& what, size_t line, size_t character) {
  return replies_to({typing(kRules), asking(what, line, character)}).at(1).at("result");
}

json at(size_t line, size_t character) { return {{"line", line}, {"character", character}}; }

json error_range(const json& reply) { return reply["params"]["diagnostics"].at(0)["range"]; }

TEST_CASE("a session starts with the capabilities, and ends with 0 only after shutdown") {
  const auto replies = session({kInitialize,
                                {{"id", 2}, {"method", "workspace/symbol"}},
                                asking("hover", 0, 0),
                                "no object",
                                {{"id", 2}, {"method", "textDocument/hover"}},
                                kShutdown,
                                kExit});
  REQUIRE(replies.size() == 7);
  CHECK(replies[0]["result"]["capabilities"]["hoverProvider"] == true);
  CHECK(replies[1]["error"]["code"] == -32601);
  CHECK(replies[2]["error"]["message"] == "this document is not open");
  CHECK(replies[3]["error"]["code"] == -32600);
  CHECK(replies[4]["error"]["code"] == -32602);
  CHECK(replies[6]["exit"] == 0);
  CHECK(session({kExit}).at(0)["exit"] == 1);
}

TEST_CASE("before initialize and after shutdown, requests are refused and notifications dropped") {
  const auto replies = session({asking("hover", 0, 0), typing("x"), kInitialize, kInitialize,
                                kShutdown, typing("x"), asking("hover", 0, 0)});
  REQUIRE(replies.size() == 5);
  CHECK(replies[0]["error"]["code"] == -32002);
  CHECK(replies[2]["error"]["code"] == -32600);
  CHECK(replies[4]["error"]["code"] == -32600);
}

TEST_CASE("exit does not wait for a proof, and nothing is sent after it") {
  CHECK(replies_to({opening(kRules), kExit}).back()["exit"] == 1);
}

TEST_CASE("every entry of a change is applied, in order") {
  const auto change = [](const json& start, const json& end, const char* text) {
    return json{{"range", {{"start", start}, {"end", end}}}, {"text", text}};
  };
  json message = typing("never seen");
  json& changes = message["params"]["contentChanges"];
  changes.push_back({{"text", "phase p {\r\n /* 𝄞 */ rule r { r = add(x, 0) => r = x }\r\n}"}});
  changes.push_back(change(at(0, 99), at(0, 99), "\r\n// a new line"));
  changes.push_back(change(at(2, 23), at(2, 26), "ad"));
  CHECK(error_range(replies_to({message}).at(0)) == json{{"start", at(2, 23)}, {"end", at(2, 25)}});
}

TEST_CASE("a lone CR ends a line") {
  const auto replies = replies_to({typing("// one\rop twice(a) = add(a, a)\rphase p {\r\nrule r { "
                                          "r = ad(twice(x), 0) => r = x }}"),
                                   asking("definition", 3, 18)});
  CHECK(error_range(replies.at(0))["start"] == at(3, 13));
  CHECK(replies.at(1)["result"]["range"]["start"] == at(1, 3));
}

TEST_CASE("an error shows at its word as it is typed, and goes when it is mended") {
  const auto replies = replies_to(
      {typing("phase p {\r\n /* ä𝄞 */ rule r { r = ad(x, 0) => r = x }\r\n}"), typing(kRules)});
  const json error = replies.at(0)["params"]["diagnostics"].at(0);
  CHECK(error["range"] == json{{"start", at(1, 24)}, {"end", at(1, 26)}});
  CHECK(contains(error["message"].get<std::string>(), "did you mean 'add'"));
  CHECK_FALSE(contains(error["message"].get<std::string>(), "^"));
  CHECK(replies.at(1)["params"]["diagnostics"].empty());
}

TEST_CASE("opening or saving gives each rule's verdict or counterexample") {
  const json diagnostics = replies_to({opening(kRules)}).at(1)["params"]["diagnostics"];
  std::string seen;
  for (const json& each : diagnostics) {
    seen += each["range"]["start"]["line"].dump() + ' ' + each["severity"].dump() + ' ' +
            each["message"].get<std::string>() + '\n';
  }
  CAPTURE(seen);
  CHECK(contains(seen, "5 3 good: proved"));
  CHECK(contains(seen, "6 1 rule 'bad' is unsound"));
}

TEST_CASE("completion offers ops, terms and what the file and its imports declare") {
  std::set<std::string> labels;
  for (const json& item : result_of("completion", 5, 0)) labels.insert(item["label"]);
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
  const json shipped = result_of("definition", 6, 74);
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
