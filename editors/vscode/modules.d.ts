// The part of the client library that the extension uses, so that it is checked without npm.
declare module "vscode-languageclient/node" {
  export class LanguageClient {
    constructor(
      name: string,
      server: { command: string; args: string[] },
      options: { documentSelector: { language: string }[] },
    );
    start(): Promise<void>;
    stop(): Promise<void>;
  }
}
