// How Dash's callbacks use the connection. This file knows the form of their requests and replies.
//
// Dash ignores a reply once the same callback has been set off again, so a poll that is faster
// than its replies would never show one. Here a repeated tick or click takes over the request that
// is under way, and sends nothing.
window.ahb = window.ahb || {};

(() => {
  const TICK = "n_intervals";
  const PRESSES = ["n_clicks", "n_submit"];
  const underWay = new Map(); // by lane: the latest request

  function describe(body) {
    const { output, outputs, inputs, state, changedPropIds: causes = [] } = JSON.parse(body);
    const properties = causes.map((cause) => cause.split(".").pop());
    const isPress = properties.some((property) => PRESSES.includes(property));
    const isTick = properties.length > 0 && properties.every((property) => property === TICK);
    const uncounted = ({ id, property, value }) =>
      property === TICK ? id : [id, PRESSES.includes(property) ? Boolean(value) : value];
    const values = [inputs, state ?? []].flat(2).map(uncounted);
    return {
      ...{ isPress, isTick, path: location.pathname },
      lane: JSON.stringify([output, outputs, isPress]),
      content: JSON.stringify([values, isPress && causes]),
    };
  }

  // The next page may have parts with the same ids, and must not be left for an earlier click.
  async function onlyItsError(reply) {
    const { "app-error": error } = (await reply.json()).sideUpdate ?? {};
    if (!error) return ahb.connection.nothing();
    return Response.json({ multi: true, response: {}, sideUpdate: { "app-error": error } });
  }

  // A page's lane has one request out at a time: a browser has six connections, and the probes
  // need one. Every press counts, in its order. Of the others, the latest holds all that matters.
  async function send(address, options, call, earlier) {
    const { isPress, isTick, lane, path } = call;
    if (earlier && (isPress || earlier.path === path)) {
      await earlier.sent.catch(() => {});
      if (!isPress && underWay.get(lane) !== call) return ahb.connection.nothing();
    }
    try {
      const how = { lane: isPress ? undefined : lane, holdsInput: !isTick };
      const reply = await ahb.connection.request(address, { ...options, ...how });
      if (!reply.ok) ahb.showConnection("failed");
      return reply.status === 200 && path !== location.pathname ? onlyItsError(reply) : reply;
    } catch (error) {
      ahb.showConnection("failed");
      throw error;
    }
  }

  ahb.isCallback = (url) => url.pathname === "/_dash-update-component";

  ahb.sendCallback = (address, options) =>
    new Promise((resolve, reject) => {
      const call = describe(options.body);
      const earlier = underWay.get(call.lane);
      const isRepeat = earlier?.content === call.content && earlier.path === call.path;
      if (isRepeat && (call.isPress || call.isTick)) {
        earlier.resolve(ahb.connection.nothing());
        return void Object.assign(earlier, { resolve, reject });
      }
      Object.assign(call, { resolve, reject, sent: send(address, options, call, earlier) });
      underWay.set(call.lane, call);
      call.sent
        .finally(() => underWay.get(call.lane) === call && underWay.delete(call.lane))
        .then((reply) => call.resolve(reply), (error) => call.reject(error));
    });
})();
