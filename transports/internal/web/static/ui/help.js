import { Refusal, request, screenPath } from "../common/api.js";
import { onClick } from "../common/dom.js";
import { causes } from "../common/words.js";
import { toast } from "./toast.js";

const dismissTimeout = 10000;

/**
 * Lets a person drop the bot's request for help without taking over.
 * @param {string} screen
 */
export function attachDismissal(screen) {
  onClick("#dismiss", async () => {
    try {
      await request(`${screenPath(screen)}/help`, { timeout: dismissTimeout, method: "DELETE" });
    } catch (error) {
      toast(error instanceof Refusal ? error.message : causes.link);
    }
  });
}
