// Evaluates expressions with GitHub's own package, whose folder is the first argument.
// Reads {contexts, expressions} as JSON. Prints, for each, "refused", "error" or [its text, its truth].
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { Evaluator, Lexer, Parser, data } = await import(pathToFileURL(`${process.argv[2]}/dist/index.js`));
const input = JSON.parse(readFileSync(0, "utf8"));
const contexts = JSON.parse(JSON.stringify(input.contexts), data.reviver);
const parse = (text) => new Parser(new Lexer(text).lex().tokens, input.names, []).parse();

function result(text) {
  let tree;
  try {
    tree = parse(text);
  } catch {
    return "refused";
  }
  if (tree === undefined) return "refused";
  try {
    const value = (one) => new Evaluator(one, contexts).evaluate();
    return [value(tree).coerceString(), value(parse(`!!(${text})`)).value];
  } catch {
    return "error";
  }
}

console.log(JSON.stringify(input.expressions.map(result)));
