import "@fontsource-variable/inter";
import "./ui/theme.css";
import "./ui/controls.css";
import "./ui/surfaces.css";
import "./app/app.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { Tooltip } from "radix-ui";
import { createRoot } from "react-dom/client";
import { RouterProvider } from "react-router/dom";
import { queryClient } from "./api/queryClient";
import { router } from "./app/router";
import { Toasts } from "./ui/Toast";

createRoot(document.getElementById("root")!).render(
  <QueryClientProvider client={queryClient}>
    <Tooltip.Provider delayDuration={400} disableHoverableContent>
      <RouterProvider router={router} />
      <Toasts />
    </Tooltip.Provider>
  </QueryClientProvider>,
);
