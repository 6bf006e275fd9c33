const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGES = [
  "shellscript", "bats", "python", "jq", "yaml", "github-actions-workflow", "azure-pipelines", "dockercompose",
  "makefile", "dockerfile", "just", "markdown", "ansible", "groovy",
];
const DOCUMENTS = [
  ...LANGUAGES.flatMap((language) => [{ scheme: "file", language }, { scheme: "untitled", language }]),
  // By name too, because VS Code knows some of these languages only with another extension.
  { scheme: "file", pattern: "**/{package.json,*.jq,*.bats,*.just,justfile,Justfile,.justfile,tox.ini,tox.toml,setup.cfg,pyproject.toml}" },
  { scheme: "file", pattern: "**/{Jenkinsfile*,*.jenkinsfile,*.Jenkinsfile,*.jenkins}" },
  { scheme: "file", pattern: "**/.husky/*" },
];

let client;

async function start() {
  const settings = vscode.workspace.getConfiguration("honestlint");
  const command = settings.get("path");
  const args = ["lsp", ...settings.get("args")];
  client = new LanguageClient("honestlint", { command, args }, { documentSelector: DOCUMENTS });
  try {
    await client.start();
  } catch (error) {
    vscode.window.showErrorMessage(
      `Nothing is being checked: "${command} ${args.join(" ")}" did not start (${error}). ` +
        "Install honestlint, or look at honestlint.path and honestlint.args.",
    );
  }
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

exports.activate = (context) => {
  let turn = start();
  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("honestlint")) turn = turn.then(stop).then(start, start);
    }),
  );
  return turn;
};

exports.deactivate = stop;
