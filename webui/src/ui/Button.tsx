import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Link } from "react-router";
import { Tooltip, type TooltipProps } from "./Tooltip";

interface Look extends TooltipProps {
  icon?: LucideIcon;
  variant?: "plain" | "primary" | "quiet" | "destructive";
}

export type ButtonProps = Look & ComponentProps<"button"> & { busy?: boolean };

/** Without children it is an icon button, named by its tip. */
export function Button(props: ButtonProps) {
  const { tip, chord, side, icon: Icon, variant, busy, children, className, ...rest } = props;
  return (
    <Tooltip tip={tip} chord={chord} side={side}>
      <button
        type="button"
        className={["button", variant, children ? "" : "icon-only", className].join(" ")}
        aria-label={children ? undefined : tip}
        {...rest}
        disabled={busy || rest.disabled}
      >
        {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
        {children}
      </button>
    </Tooltip>
  );
}

export function LinkButton(props: Look & ComponentProps<typeof Link>) {
  const { tip, icon: Icon, variant, children, ...rest } = props;
  return (
    <Tooltip tip={tip}>
      <Link
        className={["button", variant, children ? "" : "icon-only"].join(" ")}
        aria-label={children ? undefined : tip}
        {...rest}
      >
        {Icon && <Icon />}
        {children}
      </Link>
    </Tooltip>
  );
}
