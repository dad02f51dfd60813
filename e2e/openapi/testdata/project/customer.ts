// One customer's job, through the types that openapi-typescript has made of the document.
import assert from "node:assert/strict";
import createClient from "openapi-fetch";
import type { components, paths } from "./screenrelay.js";

const [document = "", adminToken = ""] = process.argv.slice(2);
const { servers } = await (await fetch(document)).json();
const baseUrl = new URL(servers[0].url, document).href;
const as = (token: string) => createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });

function ok<T>({ data, error }: { data?: T; error?: components["schemas"]["Error"] }): T {
  assert.equal(error, undefined);
  return data as T;
}

const admin = as(adminToken);
const create = (ttl: string) => admin.POST("/api/v1/screens", { params: { header: { "Idempotency-Key": "job-17" } }, body: { ttl } });
const screen = ok(await create("15m"));
assert.equal(screen.freshness.state, "live");
assert.equal(ok(await create("15m")).name, screen.name);
assert.equal((await create("1h")).error?.code, "key_reused");
const params = { path: { screen: screen.name } };

const issued = ok(await admin.POST("/api/v1/tokens", { body: { role: "agent", screen: screen.name } }));
const bot = as(issued.token);
const { results } = ok(await bot.POST("/api/v1/screens/{screen}/actions", {
  params,
  body: { actions: [{ action: "left_click", coordinate: [12, 34] }, { action: "cursor_position" }] },
}));
assert.deepEqual(results[1]?.coordinate, [12, 34]);
const png = ok(await bot.GET("/api/v1/screens/{screen}/capture", { params: { ...params, query: { width: 160 } }, parseAs: "arrayBuffer" }));
assert.equal(new DataView(png).getUint32(16), 160); // the width in a PNG's header

assert.deepEqual(ok(await bot.GET("/api/v1/screens")).map(({ name }) => name), [screen.name]);
const { tokens } = ok(await admin.GET("/api/v1/tokens", { params: { query: { screen: screen.name } } }));
assert.deepEqual(tokens.map(({ id }) => id), [issued.id]);

ok(await admin.DELETE("/api/v1/tokens/{id}", { params: { path: { id: issued.id } } }));
assert.equal((await bot.GET("/api/v1/me")).error?.code, "token_revoked");
ok(await admin.DELETE("/api/v1/screens/{screen}", { params, body: { force: true } }));
assert.equal((await admin.GET("/api/v1/screens/{screen}", { params })).error?.code, "no_such_screen");

/** Never called: each line must fail to compile, which none would if the types were `any`. */
export async function mistakes(event: components["schemas"]["StateEvent"]) {
  // @ts-expect-error There is no such route.
  await admin.GET("/api/v1/desktops");
  // @ts-expect-error A ttl is text.
  await admin.POST("/api/v1/screens", { body: { ttl: 900 } });
  // @ts-expect-error There is no such role.
  await admin.POST("/api/v1/tokens", { body: { role: "root" } });
  // @ts-expect-error There is no such action.
  await bot.POST("/api/v1/screens/{screen}/actions", { params, body: { actions: [{ action: "click" }] } });
  // @ts-expect-error There is no such code.
  assert((await create("1h")).error?.code === "full");
  // @ts-expect-error This may be null.
  assert(screen.freshness.confirmed_at.length);
  // @ts-expect-error There is no such holder.
  assert(event.lease.holder === "bot");
}
