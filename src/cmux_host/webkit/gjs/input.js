/** Trusted input: GDK events, handed straight to one view, so that no view needs the display's pointer or focus. */
import { Gdk, GLib, GObject, Gtk } from "./gi.js";

const { EventType, ModifierType } = Gdk;
const MODIFIERS = {
  Alt: ModifierType.MOD1_MASK,
  Control: ModifierType.CONTROL_MASK,
  Meta: ModifierType.META_MASK,
  Shift: ModifierType.SHIFT_MASK,
};
const BUTTONS = { left: 1, middle: 2, right: 3 };
const PIXELS_PER_WHEEL_STEP = 40;
const FOR_EVER_MS = 2 ** 30;

/** gjs cannot write the fields of an event, which is a union. But a widget's handlers get it as a plain struct. */
const EventWriter = GObject.registerClass(
  class EventWriter extends Gtk.DrawingArea {
    write(event, signal, fields) {
      this.fields = fields;
      this.emit(signal, event);
    }
    fill(struct) {
      return Boolean(Object.assign(struct, this.fields));
    }
    vfunc_button_press_event(struct) {
      return this.fill(struct);
    }
    vfunc_motion_notify_event(struct) {
      return this.fill(struct);
    }
    vfunc_scroll_event(struct) {
      return this.fill(struct);
    }
    vfunc_key_press_event(struct) {
      return this.fill(struct);
    }
  },
);
let writer;

const maskOf = (modifiers) => modifiers.reduce((mask, name) => mask | MODIFIERS[name], 0);

export class Input {
  #webView;
  #seat = Gdk.Display.get_default().get_default_seat();
  #heldButtons = 0;

  constructor(webView) {
    this.#webView = webView;
  }

  #send(type, signal, fields, device = this.#seat.get_pointer()) {
    writer ??= new EventWriter();
    const event = Gdk.Event.new(type);
    const time = GLib.get_monotonic_time() / 1000 >>> 0;
    writer.write(event, signal, { ...fields, time, window: this.#webView.get_window() });
    event.set_device(device);
    event.set_source_device(device);
    this.#webView.event(event);
    // The event took no reference to the window, and would give one up when it is freed.
    writer.write(event, signal, { window: null });
  }

  key({ type, symbol, character, keycode, modifiers }) {
    const keyval = character === undefined ? Gdk.keyval_from_name(symbol) : Gdk.unicode_to_keyval(character);
    const fields = { keyval, hardware_keycode: keycode, state: maskOf(modifiers) };
    const kind = type === "down" ? EventType.KEY_PRESS : EventType.KEY_RELEASE;
    this.#send(kind, "key-press-event", fields, this.#seat.get_keyboard());
  }

  mouse({ type, x, y, button, clickCount, modifiers, deltaX, deltaY }) {
    const fields = { x, y, x_root: x, y_root: y, state: maskOf(modifiers) | this.#heldButtons };
    if (type === "move") return this.#send(EventType.MOTION_NOTIFY, "motion-notify-event", fields);
    if (type === "wheel") {
      const steps = { delta_x: deltaX / PIXELS_PER_WHEEL_STEP, delta_y: deltaY / PIXELS_PER_WHEEL_STEP };
      const scroll = { ...fields, ...steps, direction: Gdk.ScrollDirection.SMOOTH };
      // From a mouse, the step would depend on the view's size.
      return this.#send(EventType.SCROLL, "scroll-event", scroll, this.#seat.get_keyboard());
    }
    const mask = ModifierType.BUTTON1_MASK << BUTTONS[button] - 1;
    this.#heldButtons = type === "down" ? this.#heldButtons | mask : this.#heldButtons & ~mask;
    // WebKit counts clicks by itself, going by this setting.
    Gtk.Settings.get_default().gtk_double_click_time = clickCount > 1 ? FOR_EVER_MS : 0;
    const kind = type === "down" ? EventType.BUTTON_PRESS : EventType.BUTTON_RELEASE;
    this.#send(kind, "button-press-event", { ...fields, button: BUTTONS[button] });
  }
}
