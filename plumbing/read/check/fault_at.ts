import type { Fault, FaultCode, Severity } from "../../model/fault.ts";
import type { Place } from "../../model/session.ts";

export function faultAt(
  { message: { index }, at }: Place,
  code: FaultCode,
  severity: Severity,
  message: string,
): Fault {
  return { code, severity, index, block: at, message };
}
