import { createContext, use } from "react";
import type { Person } from "../api/types";
import type { Outbox } from "../work/outbox";

export const SignedIn = createContext<{ person: Person; outbox: Outbox } | null>(null);

/** For the pages below `SessionGate`. */
export const useSignedIn = () => use(SignedIn)!;
