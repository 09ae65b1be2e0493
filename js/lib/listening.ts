import type { AnyModel } from "@anywidget/types";

type Handler = (message: unknown) => Promise<void>;

/** The Jupyter model behind anywidget's own. */
interface HostModel {
  _handle_comm_msg: Handler;
  comm?: { on_msg(handler: Handler): void; send(data: unknown): void };
}

/**
 * If this module took over 2 s to load, anywidget still draws it, but drops every message from the
 * kernel for ever. Then the messages must go past it, to the class that it extends.
 */
export async function keepListening(model: AnyModel, id: string): Promise<void> {
  let host: HostModel | undefined;
  try {
    host = (await model.widget_manager.get_model(id)) as unknown as HostModel;
    await host._handle_comm_msg?.({ content: { data: {} } });
  } catch {
    if (!host?.comm) return; // Not Jupyter, or no kernel.
    const plain: HostModel = Object.getPrototypeOf(Object.getPrototypeOf(host));
    host.comm.on_msg(plain._handle_comm_msg.bind(host));
    host.comm.send({ method: "request_state" });
  }
}
