import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

const server = "http://127.0.0.1:8000";

export default defineConfig({
  plugins: [react()],
  build: {
    outDir: "../server/nearplane/static",
    emptyOutDir: true,
    // The content security policy refuses fonts inlined as data: URLs.
    assetsInlineLimit: 0,
    // Swagger UI is one large file, which only /docs loads.
    chunkSizeWarningLimit: 2000,
    reportCompressedSize: false,
    rolldownOptions: { input: ["index.html", "api-docs.html"] },
  },
  server: { proxy: { "/api/": server, "/openapi.json": server } },
  test: { setupFiles: ["src/testing/setup.ts"], testTimeout: 30_000 },
});
