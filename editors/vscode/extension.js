// Starts graft's language server for rule files.
/* eslint-env node */
/// <reference path="modules.d.ts" />
"use strict";

const { LanguageClient } = require("vscode-languageclient/node");

const client = new LanguageClient("graft", { command: "graft", args: ["lsp"] }, {
  documentSelector: [{ language: "graft" }],
});

exports.activate = () => client.start();
exports.deactivate = () => client.stop();
