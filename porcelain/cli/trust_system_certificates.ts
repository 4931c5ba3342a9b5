/**
 * Deno trusts only Mozilla's certificates, and a company's proxy has its own among the system's. Call this before the
 * first request, which is when Deno reads the variable. A user's own choice stands.
 */
export function trustSystemCertificates(): void {
  if (!Deno.env.get("DENO_TLS_CA_STORE")) Deno.env.set("DENO_TLS_CA_STORE", "system,mozilla");
}
