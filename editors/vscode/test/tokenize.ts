import { readFileSync } from "node:fs";
import path from "node:path";
import { loadWASM, OnigScanner, OnigString } from "vscode-oniguruma";
import { INITIAL, type IRawGrammar, parseRawGrammar, Registry, type RegistryOptions } from "vscode-textmate";
import { contributes } from "../package.json";

export interface Token {
  text: string;
  scopes: string[];
}

/** The least of VS Code's own grammars that ours rely on. The end-to-end test meets the real ones. */
const hostPatterns: Record<string, object[]> = {
  "text.html.markdown": [],
  "source.cuda-cpp": [{ name: "comment.line", match: "//.*" }],
  "source.python": [{ name: "string.quoted.single.python", begin: '"', end: '"' }],
  "source.cpp": [
    { name: "meta.asm.cpp", begin: "asm\\(", end: "\\)", patterns: [{ name: "string", match: '"[^"]*"' }] },
  ],
};

const options: RegistryOptions = {
  onigLib: loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => ({
    createOnigScanner: (patterns: string[]) => new OnigScanner(patterns),
    createOnigString: (text: string) => new OnigString(text),
  })),
  loadGrammar: async (scopeName: string): Promise<IRawGrammar> => {
    const ours = contributes.grammars.find((grammar) => grammar.scopeName === scopeName);
    const json = ours
      ? readFileSync(path.join(__dirname, "..", ours.path), "utf8")
      : JSON.stringify({ scopeName, patterns: hostPatterns[scopeName] });
    return parseRawGrammar(json, "grammar.json");
  },
  getInjections: (scopeName: string): string[] =>
    contributes.grammars.filter((grammar) => grammar.injectTo?.includes(scopeName)).map((grammar) => grammar.scopeName),
};

/** Splits text as VS Code would, with the grammars and injections that package.json declares. */
export async function tokenize(scopeName: string, text: string): Promise<Token[]> {
  // A fresh registry has only the grammars that this one asks for.
  const grammar = await new Registry(options).loadGrammar(scopeName);
  if (!grammar) {
    throw new Error(`no grammar for ${scopeName}`);
  }
  let state = INITIAL;
  return text.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.map(({ startIndex, endIndex, scopes }) => ({
      text: line.slice(startIndex, endIndex).trim(),
      scopes,
    }));
  });
}
