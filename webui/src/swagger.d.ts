// The package's main entry also pulls in a Node-only helper; this file is the bundle alone.
declare module "swagger-ui-dist/swagger-ui-bundle.js" {
  import { SwaggerUIBundle } from "swagger-ui-dist";
  export default SwaggerUIBundle;
}
