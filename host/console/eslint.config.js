import { defineConfig } from "eslint/config";
import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

const throughTheSdk = "The console reaches the host only through @tenon/client.";
const staysText = "What a model, a tool or a person wrote stays text.";
const network = ["fetch", "XMLHttpRequest", "EventSource", "WebSocket"];

export default defineConfig(
  { ignores: ["dist"] },
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [typescript.configs.recommendedTypeChecked, hooks.configs.flat.recommended],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      // This one is for code that React's compiler builds.
      "react-hooks/incompatible-library": "off",
      "no-restricted-globals": [
        "error",
        {
          globals: network.map((name) => ({ name, message: throughTheSdk })),
          checkGlobalObject: true,
        },
      ],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: staysText,
        })),
      ],
      "no-restricted-syntax": [
        "error",
        { selector: "[name='dangerouslySetInnerHTML']", message: staysText },
      ],
    },
  },
);
