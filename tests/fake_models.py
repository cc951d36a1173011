"""Every model provider's API on one loopback port, with its documented limits and errors.

Script a language model:

    with FakeModels() as fake:
        engine = Engine(store, env | fake.env())    # local embedder, fake language model
        fake.reply({"themes": []}, "not JSON")      # the next answers; objects are sent as JSON
        fake.answer = lambda prompt: {...}          # the answer once those are used up
        fake.fail(503, times=3)                     # the next requests fail; keep tries thrice
        fake.down = True                            # all fail, until it is set back
        assert "secret" not in fake.prompts[0]

`fake.env(embedder="openai")` makes the embedder remote too. Its vectors are bags of words, and
`fake.embedded` lists the texts. `fake.requests` holds everything that arrived.
"""

import json
import re
import threading
import zlib
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

KEY = "fake-key-for-loopback"
DIMENSIONS = 64

# Each provider's variables for its key and address, and the root that its address names.
PROVIDERS = {
    "openai": ("OPENAI_API_KEY", "OPENAI_BASE_URL", "/v1"),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", ""),
    "voyage": ("VOYAGE_API_KEY", "VOYAGE_API_BASE", "/v1"),
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", ""),
    "openrouter": ("OPENROUTER_API_KEY", "OPENROUTER_API_BASE", "/api/v1"),
    "bedrock": ("AWS_BEARER_TOKEN_BEDROCK", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", ""),
    "ollama": (None, "OLLAMA_HOST", ""),
    "litellm": ("LITELLM_PROXY_API_KEY", "LITELLM_PROXY_API_BASE", "/v1"),
    "compatible": (None, None, "/v1"),
}
# Texts a call, tokens a text (None: the server cuts it), tokens a call.
EMBEDDING_LIMITS = {
    "openai": (2048, 8192, 300_000),
    "voyage": (1000, None, 120_000),
    "openrouter": (100, 8192, 300_000),
    "litellm": (100, 8192, 300_000),
    "ollama": (10**6, None, 10**9),
    "compatible": (32, 512, 10**9),  # as text-embeddings-inference comes
}


@dataclass
class Request:
    provider: str
    path: str
    headers: dict
    body: dict


@dataclass
class Response:
    status: int = 200
    body: object = None
    headers: dict = field(default_factory=dict)
    stall: str = ""
    """`hang` never answers, `drip` sends blanks without end, and `drop` hangs up."""


class ApiError(Exception):
    def __init__(self, status, message, **more):
        self.response = Response(status, {"error": {"message": message, **more}})


def require(holds, status, message, **more):
    if not holds:
        raise ApiError(status, message, **more)


def tokens(text):
    """The worst that a tokenizer can do, so that a client within these limits is within any."""
    return len(text.encode())


def vector(text):
    """Not of unit length, as a shortened Gemini vector is not."""
    row = [0.01] * DIMENSIONS
    for word in re.findall(r"\w+", text.lower()):
        row[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    return row


class FakeModels:
    def __init__(self):
        self.answer = lambda prompt: ""
        self.down = self.hanging = False
        self.requests = []
        self.prompts = []
        self.embedded = []
        self.tokens = 0
        self.ollama_models = [
            {"name": "llama3.2:3b", "size": 2 * 10**9, "details": {"family": "llama"}},
            {"name": "nomic-embed-text:latest", "size": 10**8, "details": {"family": "nomic-bert"}},
        ]
        self.closing = threading.Event()
        self._replies = deque()
        self._faults = deque()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.address = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def url(self, provider):
        return f"{self.address}/{provider}{PROVIDERS[provider][2]}"

    def keys(self, *providers):
        """Keys for these providers, and every provider's address pointed here."""
        env = {names[1]: self.url(name) for name, names in PROVIDERS.items() if names[1]}
        env |= {variable: KEY for name in providers if (variable := PROVIDERS[name][0])}
        return env | {"KEEP_LOCAL_ONLY": "0"}

    def env(self, llm="openai", embedder="local"):
        """Variables that choose these, each as `PROVIDER` or `PROVIDER:MODEL`."""
        named = {re.split("[:@]", spec)[0] for spec in (llm, embedder)} & PROVIDERS.keys()
        return self.keys(*named) | {"KEEP_LLM": llm, "KEEP_EMBEDDER": embedder}

    def reply(self, *answers):
        self._replies.extend(answers)

    def fail(self, status=200, body="The server had an error.", *, headers=(), stall="", times=1):
        self._faults.extend([Response(status, body, dict(headers), stall)] * times)

    def respond(self, request):
        self.requests.append(request)
        if self.hanging:
            return Response(stall="hang")
        if self._faults:
            return self._faults.popleft()
        try:
            require(not self.down, 503, "The service is unavailable.")
            self._authorise(request)
            return Response(200, self._route(request))
        except ApiError as error:
            return error.response

    def _authorise(self, request):
        headers = request.headers
        if request.provider == "anthropic":
            require(headers.get("x-api-key") == KEY, 401, "invalid x-api-key")
            require(headers.get("anthropic-version"), 400, "anthropic-version: header is required")
        elif request.provider == "gemini":
            bearer = headers.get("authorization", "").removeprefix("Bearer ")
            key = bearer if "/openai/" in request.path else headers.get("x-goog-api-key")
            require(key == KEY, 400, "API key not valid. Please pass a valid API key.")
        elif PROVIDERS[request.provider][0]:
            given = headers.get("authorization", "").removeprefix("Bearer ")
            status = 403 if request.provider == "bedrock" else 401
            require(given == KEY, status, f"Incorrect API key provided: {given}")

    def _route(self, request):
        provider, path = request.provider, request.path
        routes = {
            r"(openai|voyage|litellm|compatible|ollama|openrouter/api)/v1/embeddings": self._embed,
            r"gemini/v1beta/models/[^/]+:batchEmbedContents": self._gemini_embed,
            r"((openai|litellm|compatible|openrouter/api)/v1|gemini/v1beta/openai)"
            r"/chat/completions": self._chat,
            r"anthropic/v1/messages": self._messages,
            r"bedrock/model/[^/]+/converse": self._converse,
            r"ollama/api/chat": self._ollama_chat,
            r"ollama/api/tags": lambda _: {"models": self.ollama_models},
        }
        if provider == "ollama" and request.body:
            pulled, model = [each["name"] for each in self.ollama_models], request.body["model"]
            require(model in pulled, 404, f'model "{model}" not found, try pulling it first')
        for pattern, route in routes.items():
            if re.fullmatch(pattern, provider + path):
                return route(request)
        raise ApiError(404, f"No such route: {path}")

    def _embed(self, request):
        texts = request.body["input"]
        most, each, total = EMBEDDING_LIMITS[request.provider]
        status = 413 if request.provider == "compatible" else 400
        require(texts and all(texts), 400, "Input cannot be an empty string.")
        require(len(texts) <= most, status, "The input is an array that is over the limit.")
        require(not each or max(map(tokens, texts)) <= each, status, "A text is over the limit.")
        require(sum(map(tokens, texts)) <= total, status, "The request is over the limit.")
        extra = {"input_type"} if request.provider == "voyage" else set()
        require(request.body.keys() == {"model", "input", *extra}, 400, "Unknown parameter.")
        self.embedded += texts
        data = [{"index": index, "embedding": vector(text)} for index, text in enumerate(texts)]
        if request.provider == "openrouter":
            data = [{"embedding": item["embedding"]} for item in data]
        else:
            data.reverse()  # only `index` says which is which
        return {"data": data, "usage": {"total_tokens": self._used(*texts)}}

    def _gemini_embed(self, request):
        items = request.body["requests"]
        require(len(items) <= 100, 400, "The batch is over the limit.")
        require(all(item["model"] in request.path for item in items), 400, "Wrong model.")
        texts = [item["content"]["parts"][0]["text"] for item in items]
        require(all(texts), 400, "content contains an empty Part.")
        self.embedded += texts
        return {"embeddings": [{"values": vector(text)} for text in texts]}

    def _chat(self, request):
        if request.provider == "openai":  # its reasoning models take neither
            require(not {"max_tokens", "temperature"} & request.body.keys(), 400, "Unsupported.")
        answer, asked, said = self._complete(request.body["messages"][-1]["content"])
        return {
            "choices": [{"message": {"role": "assistant", "content": answer or None}}],
            "usage": {"total_tokens": asked + said},
        }

    def _messages(self, request):
        require("max_tokens" in request.body, 400, "max_tokens: Field required")
        answer, asked, said = self._complete(request.body["messages"][-1]["content"])
        return {
            "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": answer}],
            "usage": {"input_tokens": asked, "output_tokens": said},
        }

    def _converse(self, request):
        require(request.body.keys() <= {"messages", "inferenceConfig"}, 400, "Malformed input.")
        answer, asked, said = self._complete(request.body["messages"][-1]["content"][0]["text"])
        content = [{"reasoningContent": {"reasoningText": {"text": "Hm."}}}, {"text": answer}]
        return {"output": {"message": {"content": content}}, "usage": {"totalTokens": asked + said}}

    def _ollama_chat(self, request):
        if request.body.get("stream", True):
            return '{"message": {"content": "a"}}\n{"done": true}\n'
        context = request.body.get("options", {}).get("num_ctx", 4096)
        answer, asked, said = self._complete(request.body["messages"][-1]["content"][-context:])
        return {"message": {"content": answer}, "prompt_eval_count": asked, "eval_count": said}

    def _complete(self, prompt):
        self.prompts.append(prompt)
        answer = self._replies.popleft() if self._replies else self.answer(prompt)
        answer = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
        return answer, self._used(prompt), self._used(answer)

    def _used(self, *texts):
        used = sum(map(tokens, texts))
        self.tokens += used
        return used


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        fake = self.server.fake
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        _, provider, path = urlsplit(self.path).path.split("/", 2)  # a proxy gets the whole URL
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = fake.respond(Request(provider, f"/{path}", headers, json.loads(sent or "{}")))
        if response.stall == "hang":
            fake.closing.wait()
        elif response.stall != "drop":
            with suppress(ConnectionError):
                self._send(response, fake.closing)

    do_GET = do_POST

    def _send(self, response, closing):
        self.send_response(response.status)
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        while response.stall == "drip" and not closing.wait(0.02):
            self.wfile.write(b" ")
        body = response.body
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass
