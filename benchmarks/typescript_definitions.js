// Lists definitions as the TypeScript compiler sees them. Usage: node THIS_FILE TYPESCRIPT_FOLDER FILE...
const ts = require(process.argv[2]);
const fs = require("fs");

const isCallable = (node) =>
  ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node) || ts.isMethodSignature(node) ||
  ts.isConstructorDeclaration(node) || ts.isAccessor(node);
const isType = (node) =>
  ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node) || ts.isEnumDeclaration(node) ||
  ts.isTypeAliasDeclaration(node) || ts.isModuleDeclaration(node);
const isMember = (node) =>
  ts.isPropertyDeclaration(node) || ts.isEnumMember(node) ||
  (ts.isPropertySignature(node) && ts.isInterfaceDeclaration(node.parent)) ||
  (ts.isVariableDeclaration(node) && ts.isVariableStatement(node.parent.parent) &&
    (ts.isSourceFile(node.parent.parent.parent) || ts.isModuleBlock(node.parent.parent.parent)));

for (const path of process.argv.slice(3)) {
  const file = ts.createSourceFile(path, fs.readFileSync(path, "utf8"), ts.ScriptTarget.Latest, true);
  const visit = (node) => {
    const name = ts.isConstructorDeclaration(node) ? "constructor" : node.name?.text;
    if (name && (isCallable(node) || isType(node) || isMember(node))) {
      const start = (node.name ?? node).getStart();
      const signature = isCallable(node) ? file.text.slice(start, node.body?.getStart() ?? node.end) : "";
      const line = file.getLineAndCharacterOfPosition(start).line + 1;
      console.log(JSON.stringify({ path, name, line, signature: signature.replace(/[;,]$/, "") }));
    }
    ts.forEachChild(node, visit);
  };
  visit(file);
}
