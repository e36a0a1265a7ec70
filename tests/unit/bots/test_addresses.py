"""The address policy, as a pure function. Nothing here opens a socket."""

import pytest

from farkle_arena.bots.addresses import ZONES, BotNetworks
from farkle_arena.settings import BadSetting, Settings

BY_ZONE = {
    "public": "93.184.215.14 172.32.0.1 2606:4700::1111 ::ffff:93.184.215.14",
    "loopback": "127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1",
    "private": "10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 fd12::1 ::ffff:10.0.0.1",
    None: """0.0.0.0 0.1.2.3 :: 255.255.255.255 224.0.0.1 ff0e::1 240.0.0.1 198.18.0.1 192.0.2.1 192.0.0.192
        169.254.169.254 ::ffff:169.254.169.254 fe80::1 fe80::1%eth0 fec0::1 100.100.100.200 168.63.129.16
        fd00:ec2::254 64:ff9b::7f00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 ::127.0.0.1 ::ffff:0:127.0.0.1
        2001:db8::1 192.88.99.1 example.com 2130706433""",
}


@pytest.mark.parametrize(
    ("zone", "host"), [(zone, host) for zone, text in BY_ZONE.items() for host in text.split()]
)
def test_an_address_is_allowed_by_its_own_zone_alone(zone, host):
    assert [name for name in ZONES if BotNetworks.parse(name).allows(host)] == ([zone] if zone else [])


def test_a_range_allows_what_it_holds():
    networks = BotNetworks.parse("10.1.0.0/16, fe80::/10")
    hosts = ("10.1.2.3", "::ffff:10.1.2.3", "fe80::1", "10.2.0.1", "93.184.215.14")
    assert list(map(networks.allows, hosts)) == [True, True, True, False, False]


def test_unset_means_public():
    assert Settings.from_environment({"FARKLE_BOT_NETWORKS": " "}).bot_networks == BotNetworks.parse("PUBLIC")


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("FARKLE_BOT_NETWORKS", "pubic"),
        ("FARKLE_REGISTRATION", "closed"),
        ("FARKLE_MAX_ENTRANTS", "0"),
        ("FARKLE_TRUSTED_PROXIES", "yes"),
        ("FARKLE_REDIS_URL", "localhost:6379"),
        ("FARKLE_CA_BUNDLE", "missing.pem"),
    ],
)
def test_a_bad_setting_is_named(variable, value):
    with pytest.raises(BadSetting, match=variable):
        Settings.from_environment({variable: value})
