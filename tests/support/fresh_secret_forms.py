"""Forms that the rules were not tuned on, for the figures in docs/privacy.md. Do not tune on them."""

from tests.support.secret_forms import lines_of

FORMS = lines_of(r"""
export TWILIO_AUTH_TOKEN=§
TF_VAR_admin_password=§ terraform plan
set "DB_PASS=§"
vercel --token § deploy
clickhouse-client --password=§
ftp://bob:§@files.example/a
socks5://bob:§@proxy:1080
podman login quay.example -u bob -p §
cypher-shell -u neo4j -p §
mc alias set store https://s3.example admin §
security unlock-keychain -p § build.keychain
printf '%s' "§" | helm registry login r --password-stdin
sudo -u app env SECRET_TOKEN=§ ./run
spring.mail.password=§
rpcpassword=§
PresharedKey = §
grafana:⏎  adminPassword: §
api-key: "§"
  POSTGRES_PASSWORD: §
webhook_secret = '§'
{"db":{"pwd":"§"}}
{"AccessKeyId":"a","SecretAccessKey":"§"}
{"sessionToken": "§"}
<ClientSecret>§</ClientSecret>
<param name="password" value="§"/>
<meta-data android:name="com.example.API_KEY" android:value="§"/>
const SIGNING_SECRET = `§`;
final String pw = "§";
@api_token = "§"
my $password = q{§};
os.environ.setdefault("DB_PASSWORD", "§")
props.put("password", "§");
Fernet(b"§")
createHmac("sha256", "§")
headers = {"Authorization": f"Bearer §"}
.basic_auth("bob", Some("§"))
CREATE ROLE r LOGIN PASSWORD '§';
ALTER USER bob IDENTIFIED WITH mysql_native_password BY '§';
PRAGMA key = '§';
wss://example.com/ws?token=§
Ocp-Apim-Subscription-Key: §
I reset it, the password's §
Username: bob⏎Password: §
the token I got was §
passphrase for the backup: §
here's the key § don't commit it
la clave es §
Mot de passe : §
mật khẩu là §
şifre: §
""")
LOOK_ALIKES = lines_of(r"""
Ask the user for a password first
The token budget is 200k
secrets are injected by GitHub Actions
Never log the API key, even in debug2 mode
The key point is that S3Client retries
password rotation happens in Q3-2026
Credentials come from AWSCredentialsProviderChain
error TS2339: Property 'token' does not exist on type 'Session2'
Falsches Passwort für Benutzer
密钥已过期
TOKEN=$1
PGPASSWORD="$DB_PASSWORD" psql
API_KEY=REPLACE_ME
SECRET_KEY_FILE=/run/secrets/key
password: <%= ENV["DB_PASSWORD"] %>
tokenExpiry: 3600
persist-credentials: false
key: v1-deps-{{ checksum "go.sum" }}
password = models.CharField(max_length=128)
token = token.strip()
const { password } = req.body
apiKey: config.apiKey,
secret: Buffer | string
password: &str
def login(password: bytes) -> Token:
expect(token).toBe(undefined)
sort(key=len)
password_hash TEXT NOT NULL
<TextField type="password" id="pw2" />
--password-file pw2.txt
""")
