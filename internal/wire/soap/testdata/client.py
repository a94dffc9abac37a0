"""Calls the test shop with zeep, which knows only what ?wsdl tells it."""
import sys

import requests
import zeep
import zeep.wsa


def client(path, **options):
    session = requests.Session()
    session.trust_env = False
    return zeep.Client(sys.argv[1] + path + "?wsdl", transport=zeep.Transport(session=session), **options)


def quote(service):
    print(service.quote(id="A", price=["1.5", "2"])._value_1)
    try:
        service.quote(id="short", price=["1"])
    except zeep.exceptions.Fault as fault:
        print(fault.message, fault.detail[0].tag, fault.detail[0].text)


def scale(service):
    point = service.scale(point={"x": 1, "y": 2}, by=3)
    print(point.x, point.y)


shop = client("/shop")
quote(shop.service)
print(shop.service.cancel("T"))
quote(client("/shop", plugins=[zeep.wsa.WsAddressingPlugin()]).bind("Shop", "shop12"))
scale(shop.bind("Shop", "geometry"))

unbound = client("/unbound")
print(unbound.service.quote(id="A", price=["4"])._value_1)
scale(unbound.service)
