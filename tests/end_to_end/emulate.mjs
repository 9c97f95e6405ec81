// Starts the `emulate` package's GitHub, prints the App's private key as one line of JSON, and runs until stdin closes.
import { pathToFileURL } from "node:url";

const [folder, options] = process.argv.slice(2);
const { createEmulator } = await import(pathToFileURL(`${folder}/dist/api.js`));
const github = await createEmulator({ service: "github", hostname: "127.0.0.1", ...JSON.parse(options) });
console.log(JSON.stringify(github.generatedSecrets.find((secret) => secret.kind === "github.app_private_key").value));
process.stdin.on("end", () => process.exit()).resume();
