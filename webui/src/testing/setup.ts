import * as fc from "fast-check";

fc.configureGlobal({ seed: 20_100_612, numRuns: 200 });
